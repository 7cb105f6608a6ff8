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
    String what =
        Strings.format(
            "the log has no %s for %s to %s from before that column was added or captured, so it is"
                + " NULL there",
            Problem.quote(column), CountedWarning.COUNT, table.key());
    return notInLog(table, "change", what, REPAIR_FIX);
  }

  /** Warns of a column whose values may have been rewritten with no trace in the log. */
  public static CountedWarning retyped(ReadSpec table, String column) {
    String what =
        Strings.format(
            "column %s of %s has another type now, and what that did to its values is not in the"
                + " log",
            Problem.quote(column), table.key());
    return notInLog(table, "column", what, "if any changed, " + REPAIR_FIX);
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
