package dev.tidemark.spi.problem;

import java.util.Collection;
import java.util.stream.Stream;

/** The kinds of problem. Numbers are part of the public contract: add, never renumber. */
public enum ErrorCode {
  USAGE(100, 2, "The command line is wrong."),
  UNREADABLE_PROJECT(101, 2, "A project file is missing, unreadable or past a limit."),
  MALFORMED_YAML(102, 2, "A YAML file does not parse."),
  UNKNOWN_KEY(103, 2, "A key is not known."),
  BAD_VALUE(104, 2, "A setting is missing or has a value that cannot be used."),
  UNSET_VARIABLE(105, 2, "An environment or project variable is not set."),
  NOT_SUPPORTED(106, 2, "The project asks for a feature that this version does not have."),
  MALFORMED_TEMPLATE(107, 2, "A template call does not parse."),
  UNKNOWN_NAME(108, 2, "A connection, pipeline or entity of that name does not exist."),
  CONFLICT(109, 2, "Two parts of the project contradict each other."),
  MALFORMED_SQL(110, 2, "A pipeline's SQL does not parse."),
  BAD_WATERMARK(111, 2, "A `watermark()` call is not a bound that a source can apply."),
  ILLEGAL_PAIR(112, 2, "The write strategy cannot be used with the read mode."),

  OUT_OF_REACH(113, 2, "Remote workers could not reach the state, a path or a password."),
  CONNECTION_FAILED(200, 1, "A database or an object store refused to be opened."),
  MISSING_ENTITY(201, 1, "A source table does not exist."),
  MISSING_COLUMN(202, 1, "The project names a column that is not there."),
  BAD_CURSOR(203, 1, "A column, or one of its values, cannot serve as a cursor."),
  READ_FAILED(204, 1, "A source failed while it was read."),
  BAD_ROW(205, 1, "A row of a file cannot be read."),
  VALUE_DOES_NOT_FIT(206, 1, "A value would not arrive exactly as it left."),
  SQL_FAILED(207, 1, "A pipeline's SQL failed against the source's columns or rows."),
  BAD_NAMES(208, 1, "Names collide or are too long for the target."),
  SCHEMA_CHANGED(209, 1, "The rows no longer match the target's columns."),
  BAD_KEY(210, 1, "A merge key is missing, NULL or repeated."),
  WRITE_FAILED(211, 1, "A sink refused the rows or failed."),
  STAGING_LOST(212, 1, "Staged rows were missing when it came to publish them."),
  OUT_OF_STEP(213, 1, "The stored state no longer matches the source or a sink."),
  OVERTAKEN(214, 1, "Another run committed first."),

  UNAVAILABLE(
      215,
      1,
      "A database or an object store could not be reached, dropped the connection or was locked, on"
          + " every attempt."),

  CLUSTER_FAILED(216, 1, "A cluster could not be reached, or did not bring a job to its end."),
  LOG_NOT_READY(217, 1, "A database lacks something that reading its change log needs."),
  LOG_GAP(218, 1, "Changes are gone from a log, or cannot be decoded with certainty."),
  CHECK_FAILED(219, 1, "A check failed."),
  DIFFERS(220, 1, "A sink differs from its source."),
  CANNOT_COMPARE(221, 1, "`verify` cannot compare a sink with its source."),
  ROWS_HIDDEN(222, 1, "A security policy hides rows of a source, so going on would lose them."),
  SNAPSHOT_LOST(223, 1, "The splits of a read could no longer share one snapshot of their table."),
  PARTLY_PUBLISHED(224, 1, "Some shards of a commit are in the target, and the rest must follow."),
  KEY_CYCLE(
      225, 1, "The foreign keys of a target form a cycle that no order of loading satisfies."),
  UNREADABLE_STATE(300, 3, "State or a ledger cannot be read or written."),
  INTERNAL(301, 3, "Something failed that Tidemark has no explanation for."),

  CANCELLED(302, 3, "The run was stopped."),

  BUSY(400, 4, "Another run holds the entity."),

  SLICE_ONLY(500, 0, "Warning: an aggregate or join sees only the rows of one slice."),
  NULL_CURSORS(501, 0, "Warning: rows with a NULL cursor were not loaded."),
  NO_FILES(502, 0, "Warning: no file matches a source's path."),
  REPEATED_KEYS(503, 0, "Warning: keys repeated with nothing to order them by."),
  STARTED_OVER(504, 0, "Warning: an entity loads from the start."),
  RECOVERED(505, 0, "Warning: an interrupted commit was finished or abandoned."),
  UNINDEXED_CURSOR(506, 0, "Warning: a cursor or a merge key has no index."),
  ABSENT_FIELD(507, 0, "Warning: no JSON record has a declared column."),
  FUTURE_CURSORS(508, 0, "Warning: rows are dated in the future."),
  HELD_BACK(509, 0, "Warning: rows wait until their day, or an open transaction, has ended."),
  OVERLAP_LIMIT(510, 0, "Warning: there are more rows to remember than `max_overlap_rows`."),
  LATE_COMMITS(
      511,
      0,
      "Warning: the source cannot list its open transactions, so a late commit could be missed."),
  DELIVERED_AGAIN(512, 0, "Warning: a sink gets rows a second time."),
  RETRYING(513, 0, "Warning: a step failed and is tried again."),
  RANGE_CUT(514, 0, "Warning: a reload stops at the watermark."),
  OTHER_COLUMNS(515, 0, "Warning: rows at the watermark cannot be compared with the last run's."),
  SOURCE_BEHIND(
      516,
      0,
      "Warning: a source may have been restored, since its highest cursor is below the watermark or"
          + " its row at the watermark is not the one that was loaded."),
  ROWS_REJECTED(517, 0, "Warning: bad rows of a file were set aside."),
  READ_AS_NULL(518, 0, "Warning: invalid dates, such as 0000-00-00, were read as NULL."),
  ASSUMED_ENCODING(519, 0, "Warning: a file is not UTF-8, and was read as Windows-1252."),
  LINES_SKIPPED(520, 0, "Warning: lines of a file that hold no row were skipped."),
  FILES_LEFT(521, 0, "Warning: files are too young or were changing, and wait for the next run."),
  COLUMNS_CHANGED(522, 0, "Warning: a sink's columns changed, as its `schema_policy` allows."),
  TABLES_LEFT_OUT(523, 0, "Warning: `init --from` left tables out of the project."),
  READ_AS_TEXT(
      524,
      0,
      "Warning: a column is read as text, because a few of its values are not numbers or dates."),
  MODE_CHOSEN(525, 0, "Warning: the mode that `auto` chose makes no use of some settings."),
  NOT_IN_LOG(526, 0, "Warning: a change log lacks some values of its changes."),
  LOG_KEPT(527, 0, "Warning: a server goes on keeping its log for a slot."),
  CHECK_WARNS(528, 0, "Warning: a check with `severity: warn` failed."),
  NOT_COMPARED(529, 0, "Warning: `verify` skipped a sink that it cannot compare."),
  NOT_RECORDED(530, 0, "Warning: a run could not be added to the history."),
  ROWS_FILTERED(531, 0, "Warning: a security policy hides some rows of a source."),
  QUERY_CHANGED(532, 0, "Warning: a query changed, and rows that were loaded keep old values."),
  WAITING(533, 0, "Warning: a statement is waiting for a lock or for a silent server."),
  SOURCE_AT_RISK(534, 0, "Warning: capturing a table could make later writes to it fail."),
  VALUES_MASKED(535, 0, "Warning: a source gives masks in place of a column's values."),
  UNSTABLE_READ(536, 0, "Warning: a read can miss or repeat a row that changes while it runs."),
  SHARDS_JOINED(537, 0, "Warning: a commit used one connection in spite of `publish_connections`."),
  NEW_TABLES(538, 0, "Warning: a mirror has found new tables, and loads them."),
  TABLES_GONE(
      539, 0, "Warning: tables of a mirror are gone from the source, and their copies stay."),
  COPIED_IN_FULL(540, 0, "Warning: a table cannot use its mirror's mode, and is copied in full."),
  UNUSED_PATTERN(541, 0, "Warning: a pattern under `exclude` matches no table."),
  INDEX_NOT_COPIED(542, 0, "Warning: a target cannot have one of its source's indexes."),
  NOT_NOTIFIED(
      543, 0, "Warning: the webhook was not told of a change, or the metrics were not written.");

  private final int number;
  private final int exitCode;
  private final String meaning;

  ErrorCode(int number, int exitCode, String meaning) {
    this.number = number;
    this.exitCode = exitCode;
    this.meaning = meaning;
  }

  /** The code as users see it, such as {@code TM103}. */
  public String id() {
    return "TM" + number;
  }

  /** What the process exits with; 0 for a warning. */
  public int exitCode() {
    return exitCode;
  }

  public String meaning() {
    return meaning;
  }

  /** The exit code after some errors. Of several codes, 3 wins over 2, 2 over 1, and 1 over 4. */
  public static int exitCodeOf(Collection<Problem> errors) {
    return Stream.of(3, 2, 1, 4)
        .filter(code -> errors.stream().anyMatch(error -> error.code().exitCode == code))
        .findFirst()
        .orElse(0);
  }
}
