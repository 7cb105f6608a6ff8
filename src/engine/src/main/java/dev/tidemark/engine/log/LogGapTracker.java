package dev.tidemark.engine.log;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.LogCheckpoint;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.log.ReplicationLag;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateJson;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Remembers a <em>gap</em>, which means that changes to a table were lost, until the table has a
 * new snapshot. The server's own evidence can disappear: the log of a restored server soon grows
 * past the stored position again.
 *
 * <p>A gap is stored as a note with the time of its snapshot. After a new snapshot, the note no
 * longer matches, so it need not be deleted.
 *
 * @param position the table's committed position in the log
 */
public record LogGapTracker(
    Backends backends, ChangeLog log, ReadSpec table, ReadPosition position) {
  /** A stored gap. {@code began} is the time of the last snapshot before the gap. */
  record Gap(long began, String what, String fix) {}

  /** Refuses a table whose log cannot be read, or in whose log a gap was found before. */
  public void requireReadable() {
    List<Prerequisite> missing = log.missingPrerequisites(List.of(table));
    missing.stream()
        .filter(Prerequisite::losesChanges)
        .findFirst()
        .map(each -> ChangeLog.gap(table, "for a time they were not logged: " + each.what()))
        .ifPresent(this::remember);
    PrerequisiteCheck.requireNone(missing, table);
    Gap gap = stored().orElse(null);
    if (gap != null) {
      // Prefer a cause that the server still shows, because the user can check that cause.
      Problem shown = log.lag(table, position.checkpoint()).problem();
      throw shown != null && shown.code() == ErrorCode.LOG_GAP
          ? new TidemarkException(shown)
          : new TidemarkException(ErrorCode.LOG_GAP, gap.what(), table.place(), gap.fix());
    }
  }

  /** Asks the log for the table's lag, and stores any gap that the answer shows. */
  public ReplicationLag checkLag(@Nullable LogCheckpoint checkpoint) {
    try {
      ReplicationLag lag = log.lag(table, checkpoint);
      remember(lag.problem());
      return lag;
    } catch (TidemarkException e) {
      remember(e.problem());
      throw e;
    }
  }

  /** Stores a problem if it is a gap. Only the first gap after a snapshot is kept. */
  public void remember(@Nullable Problem problem) {
    if (problem != null && problem.code() == ErrorCode.LOG_GAP && stored().isEmpty()) {
      Gap gap = new Gap(began(), problem.what(), problem.fix());
      backends.putNote(noteKey(), log.name(), StateJson.write(gap));
    }
  }

  private Optional<Gap> stored() {
    return Optional.ofNullable(backends.readNotes(noteKey()).get(log.name()))
        .map(json -> StateJson.read(json, Gap.class, "the state of " + table.key()))
        .filter(gap -> gap.began() == began());
  }

  private long began() {
    return requireNonNull(position.log()).began();
  }

  private String noteKey() {
    return ".gap." + table.key();
  }
}
