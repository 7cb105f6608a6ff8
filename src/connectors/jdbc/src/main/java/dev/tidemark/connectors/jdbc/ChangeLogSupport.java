package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.SyncOptions;
import java.util.List;

/** The option checks and warnings that the change logs of all databases share. */
public final class ChangeLogSupport {
  public static final String VALUE_FIX =
      "declare the column as varchar under 'columns' to load its exact text, or correct the source"
          + " and run with --full-refresh";

  /** The fix for loaded rows that may differ from the source, because the log lacks a change. */
  public static final String REPAIR_FIX =
      "run 'tidemark verify --repair', or run with --full-refresh";

  private ChangeLogSupport() {}

  /**
   * Returns a warning that the log lacks something. It counts one {@code unit}, such as "change".
   */
  public static CountedWarning notInLog(ReadSpec table, String unit, String what, String fix) {
    return new CountedWarning(new Problem(ErrorCode.NOT_IN_LOG, what, table.place(), fix), unit, 1);
  }

  /** Rejects the {@code own} options without CDC, and the {@code instead} options with CDC. */
  public static void checkOptions(ReadSpec read, List<Option<?>> own, List<Option<?>> instead) {
    if (!read.sync().mayFollowLog() && !read.sync().wasChosen()) {
      own.forEach(option -> read.options().refuse("with 'mode: cdc'", option));
    }
    if (read.sync().followsLog()) {
      instead.forEach(
          option ->
              read.options().refuse("without 'mode: cdc', which reads a table's own log", option));
    }
  }

  /** Rejects the {@code slot} option, for a database that has no replication slots. */
  public static void refuseSlot(ReadSpec read) {
    read.sync().options().refuse("to PostgreSQL", SyncOptions.SLOT);
  }

  /** Whether a read may use a column. */
  public static boolean readsColumn(ReadSpec read, String column) {
    return !read.excludes(column)
        && (read.columns().isEmpty() || read.declaration(column).isPresent());
  }

  /** Warns of a change that was logged before its table had the given column. */
  public static CountedWarning missingColumnWarning(ReadSpec table, String column) {
    String what =
        Strings.format(
            "the log has no %s for %s to %s from before that column was added or captured, so it is"
                + " NULL there",
            Problem.quote(column), CountedWarning.COUNT, table.key());
    return notInLog(table, "change", what, REPAIR_FIX);
  }

  /** Warns that a change of type may have rewritten a column's values without logging them. */
  public static CountedWarning typeChangeWarning(ReadSpec table, String column) {
    String what =
        Strings.format(
            "column %s of %s has another type now, and the log does not show whether its values"
                + " changed",
            Problem.quote(column), table.key());
    return notInLog(table, "column", what, "if any changed, " + REPAIR_FIX);
  }

  /** Returns the error for a table that was altered during the run. */
  public static Problem alteredDuringRun(ReadSpec table) {
    return new Problem(
        ErrorCode.UNAVAILABLE,
        table.key() + " was altered during the run",
        table.place(),
        "run again; nothing was lost");
  }
}
