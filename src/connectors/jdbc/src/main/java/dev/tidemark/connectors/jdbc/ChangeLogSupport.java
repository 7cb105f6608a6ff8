package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.SyncOptions;
import java.util.List;

/** What the change logs of all databases have in common. */
public final class ChangeLogSupport {
  public static final String VALUE_FIX =
      "declare the column as varchar under 'columns' to load its exact text, or correct the source"
          + " and run with --full-refresh";

  private ChangeLogSupport() {}

  /** Refuses options that do not go with the mode. {@code own} apply only to a log. */
  public static void check(ReadSpec read, List<Option<?>> own, List<Option<?>> instead) {
    if (!read.sync().mayFollowLog() && !read.sync().wasChosen()) {
      own.forEach(option -> read.options().refuse("with 'mode: cdc'", option));
    }
    if (read.sync().followsLog()) {
      instead.forEach(
          option ->
              read.options().refuse("without 'mode: cdc', which reads a table's own log", option));
    }
  }

  /** For a database that keeps no place for its readers. */
  public static void refuseSlot(ReadSpec read) {
    read.sync().options().refuse("to PostgreSQL", SyncOptions.SLOT);
  }

  /** Whether a read may use a column. */
  public static boolean selects(ReadSpec read, String column) {
    return read.columns().isEmpty() || read.declaration(column).isPresent();
  }

  /** Counts a change that was logged before its table had a column. */
  public static CountedWarning lacking(ReadSpec table, String column) {
    return new CountedWarning(
        new Problem(
            ErrorCode.NOT_IN_LOG,
            "the log has no "
                + Problem.quote(column)
                + " for "
                + CountedWarning.COUNT
                + " to "
                + table.key()
                + " from before that column was added or captured, so it is NULL there",
            table.place(),
            "run 'tidemark verify --repair', or run with --full-refresh"),
        "change",
        1);
  }

  /** Warns of a column whose values may have been rewritten with no trace in the log. */
  public static CountedWarning retyped(ReadSpec table, String column) {
    return new CountedWarning(
        new Problem(
            ErrorCode.NOT_IN_LOG,
            "column "
                + Problem.quote(column)
                + " of "
                + table.key()
                + " has another type now, and what that did to its values is not in the log",
            table.place(),
            "if any changed, run 'tidemark verify --repair', or run with --full-refresh"),
        "column",
        1);
  }

  /** The failure of a run that met a change to its table half way. */
  public static Problem altered(ReadSpec table) {
    return new Problem(
        ErrorCode.UNAVAILABLE,
        table.key() + " was altered during the run",
        table.place(),
        "run again; nothing was lost");
  }
}
