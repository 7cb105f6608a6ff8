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
import dev.tidemark.state.StateStore;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Remembers that changes to a table were lost, until the table has had a new snapshot. The evidence
 * may not last: a restored server's log soon grows past the stored position again.
 *
 * <p>A gap is kept as a note that names its snapshot, so a new snapshot outdates it with no write.
 *
 * @param position the table's committed position in the log
 */
public record LogGapTracker(
    Backends backends, ChangeLog log, ReadSpec table, ReadPosition position) {
  /** A stored gap. {@code began} is the time of the snapshot that it follows. */
  record Gap(long began, String what, String fix) {}

  /** Refuses a table whose log cannot be read, or in whose log a gap was found before. */
  public void requireReadable() {
    List<Prerequisite> needs = log.missingPrerequisites(List.of(table));
    needs.stream()
        .filter(Prerequisite::losesChanges)
        .findFirst()
        .map(need -> ChangeLog.gap(table, "for a time they were not logged: " + need.what()))
        .ifPresent(this::remember);
    PrerequisiteCheck.requireNone(needs, table);
    Gap gap = stored().orElse(null);
    if (gap != null) {
      // A cause that the server still shows is easier for the user to check than a remembered one.
      Problem shown = log.lag(table, position.checkpoint()).problem();
      throw shown != null && shown.code() == ErrorCode.LOG_GAP
          ? new TidemarkException(shown)
          : new TidemarkException(ErrorCode.LOG_GAP, gap.what(), table.place(), gap.fix());
    }
  }

  /** Asks the log how the table stands, and stores any gap that this shows. */
  public ReplicationLag standing(@Nullable LogCheckpoint mark) {
    try {
      ReplicationLag standing = log.lag(table, mark);
      remember(standing.problem());
      return standing;
    } catch (TidemarkException e) {
      remember(e.problem());
      throw e;
    }
  }

  /** Stores a problem if it is a gap. The first gap after a snapshot is the one that is kept. */
  public void remember(@Nullable Problem problem) {
    if (problem != null && problem.code() == ErrorCode.LOG_GAP && stored().isEmpty()) {
      try (StateStore store = backends.state()) {
        store.putNote(
            noteKey(),
            log.name(),
            StateJson.write(new Gap(began(), problem.what(), problem.fix())));
      }
    }
  }

  private Optional<Gap> stored() {
    try (StateStore store = backends.state()) {
      return Optional.ofNullable(store.notes(noteKey()).get(log.name()))
          .map(json -> StateJson.read(json, Gap.class, "the state of " + table.key()))
          .filter(gap -> gap.began() == began());
    }
  }

  private long began() {
    return requireNonNull(position.log()).began();
  }

  private String noteKey() {
    return ".gap." + table.key();
  }
}
