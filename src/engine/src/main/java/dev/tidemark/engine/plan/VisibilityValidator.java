package dev.tidemark.engine.plan;

import static java.util.stream.Collectors.joining;

import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.spi.RowSecurityFilter;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Column;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Decides whether a read may continue when the server hides rows or masks values. Hidden rows look
 * like deletes, and masks look like updates, so a new filter or mask must be reported.
 */
public final class VisibilityValidator {
  /** The kind of read, which decides what harm hidden rows can do. */
  public enum Purpose {
    /** No sink has rows of the entity. */
    FIRST_LOAD,
    /** Every row is read, as by a full read, a full refresh or the first run after a reset. */
    WHOLE_READ,
    /** Only new rows are read. Rows that earlier runs skipped are not read again. */
    INCREMENT,
    /** A comparison. It uses the visibility that runs have recorded, and records nothing. */
    VERIFY,
    /** The repair of a sink that was loaded from a change log, which policies do not filter. */
    LOG_REPAIR
  }

  private static final String NOTE = "visibility";
  private static final String ACCEPT_FILTER = "row_security: 'filtered'";

  private final LoadMetadata notes;
  private final FlowInput input;
  private final String refreshCommand;
  private final Purpose purpose;
  private final boolean isRefresh;
  private final Consumer<Problem> warn;
  private final SourceVisibility before;

  /** {@code refreshCommand} loads the entity again. Messages name it in their fix. */
  public VisibilityValidator(
      LoadMetadata notes,
      FlowInput input,
      String refreshCommand,
      Purpose purpose,
      boolean isRefresh,
      Consumer<Problem> warn) {
    this.input = input;
    this.refreshCommand = refreshCommand;
    this.purpose = purpose;
    this.isRefresh = isRefresh;
    this.warn = warn;
    this.notes = notes;
    // Without a note, assume that earlier runs saw everything.
    before =
        notes
            .read(input.stateKey(), NOTE, SourceVisibility.class)
            .orElse(SourceVisibility.EVERYTHING);
  }

  /** Throws or warns about filters and masks, and passes on the description's warnings. */
  public SourceVisibility check(
      Source source, Source.Description description, SourceProjection projection) {
    RowSecurityFilter filter = source.rowFilter().orElse(null);
    List<String> masked =
        projection.scanned().names().stream().filter(description.masked()::contains).toList();
    SourceVisibility now = SourceVisibility.of(filter, masked);
    if (filter != null) {
      checkFilter(filter, !Objects.equals(before.filter(), now.filter()));
    } else if (before.filter() != null && purpose == Purpose.INCREMENT) {
      warnOfEarlierRuns(
          ErrorCode.ROWS_FILTERED,
          "no policy filters "
              + input.key()
              + " any more, but the rows that were hidden from earlier runs may still be missing");
    }
    checkMasks(now.masked(), description, projection);
    return now;
  }

  /** Records what this job can see, if that differs from what earlier runs saw. */
  void remember(SourceVisibility now) {
    if (now.equals(before)) {
      return;
    }
    if (purpose == Purpose.FIRST_LOAD) {
      // Save before the commit. If a later run had to finish this commit, the note would be
      // missing, and the load would seem to have seen every row.
      notes.saveNow(input.stateKey(), NOTE, now);
    } else {
      notes.remember(input.stateKey(), NOTE, now);
    }
  }

  private void checkFilter(RowSecurityFilter filter, boolean isNew) {
    boolean isAccepted = input.read().options().has(ReadSpec.ROW_SECURITY);
    String filtered = input.key() + " is filtered by " + filter.cause();
    String orAccept =
        "; or, if the visible rows are all that you want, set " + ACCEPT_FILTER + " on the read";
    boolean mayBeEmpty = isAccepted && !filter.admitsNoRow() && (isRefresh || before.empty());
    if (filter.hidesEveryRow() && !mayBeEmpty) {
      throw hidden(
          "every row of " + input.key() + " is hidden by " + filter.cause(),
          filter.fix() + (filter.admitsNoRow() ? "" : orAccept + " and run " + refreshCommand));
    }
    if (isAccepted) {
      if (isNew && before.filter() != null && purpose == Purpose.INCREMENT) {
        warnOfEarlierRuns(
            ErrorCode.ROWS_FILTERED,
            filtered
                + ", which has changed, so rows that were hidden from earlier runs may be missing");
      } else if (isNew && before.filter() != null && purpose != Purpose.FIRST_LOAD && !isRefresh) {
        String what = filtered + ", which has changed; rows that it now hides count as deleted";
        warn.accept(problem(ErrorCode.ROWS_FILTERED, what, "none is needed if that is meant"));
      }
    } else if (isNew && purpose != Purpose.FIRST_LOAD) {
      throw hidden(
          filtered
              + ", and earlier runs recorded no such filter, so the hidden rows would be skipped or"
              + " taken for deleted",
          filter.fix() + orAccept);
    } else if (purpose == Purpose.LOG_REPAIR) {
      throw hidden(
          filtered + ", so a repair would delete the hidden rows that its change log has delivered",
          filter.fix() + orAccept);
    } else {
      String verb = purpose == Purpose.VERIFY ? "compared" : "loaded";
      String what = filtered + ", so the rows that are hidden from this user are not " + verb;
      String fix = filter.fix() + ", and then run " + refreshCommand + orAccept;
      warn.accept(problem(ErrorCode.ROWS_FILTERED, what, fix));
    }
  }

  private void checkMasks(
      List<String> masked, Source.Description description, SourceProjection projection) {
    boolean isAccepted = input.read().options().has(ReadSpec.MASKED_VALUES);
    String unmask =
        description.warnings().stream()
            .filter(warning -> warning.code() == ErrorCode.VALUES_MASKED)
            .map(Problem::fix)
            .findFirst()
            .orElse("read it as a user who may see the real values");
    Column cursor = projection.cursor();
    if (cursor != null && masked.contains(cursor.name())) {
      throw new TidemarkException(
          ErrorCode.BAD_CURSOR,
          "the cursor "
              + Problem.quote(cursor.name())
              + " of "
              + input.key()
              + " is masked, so it cannot tell new rows from old",
          input.cursorPlace(),
          "choose another cursor, or " + unmask);
    }
    String added = namesOnlyIn(masked, before.masked());
    if (!added.isEmpty() && !isAccepted && purpose != Purpose.FIRST_LOAD) {
      throw hidden(
          "the server masks "
              + added
              + " in "
              + input.key()
              + ", and earlier runs recorded no such mask, so masks would be loaded in place of"
              + " real values",
          unmask + "; or, to load the masks, set masked_values: 'accept' on the read");
    }
    String removed =
        namesOnlyIn(
            before.masked().stream().filter(projection.scanned().names()::contains).toList(),
            masked);
    if (!removed.isEmpty() && purpose == Purpose.INCREMENT) {
      warnOfEarlierRuns(
          ErrorCode.VALUES_MASKED,
          "the server no longer masks "
              + removed
              + " in "
              + input.key()
              + ", but the rows of earlier runs still hold masks");
    }
    boolean warnsOfMasks = !masked.isEmpty() && !isAccepted;
    description.warnings().stream()
        .filter(warning -> warnsOfMasks || warning.code() != ErrorCode.VALUES_MASKED)
        .forEach(warn);
  }

  private static String namesOnlyIn(List<String> names, List<String> others) {
    return names.stream()
        .filter(name -> !others.contains(name))
        .map(Problem::quote)
        .collect(joining(", "));
  }

  private void warnOfEarlierRuns(ErrorCode code, String what) {
    warn.accept(problem(code, what, "load every row again with " + refreshCommand));
  }

  private TidemarkException hidden(String what, String fix) {
    return new TidemarkException(problem(ErrorCode.ROWS_HIDDEN, what, fix));
  }

  private Problem problem(ErrorCode code, String what, String fix) {
    return new Problem(code, what, input.read().place(), fix);
  }
}
