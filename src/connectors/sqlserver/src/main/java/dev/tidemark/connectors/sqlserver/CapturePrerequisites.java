package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Finds what is missing before the changes of one table can be read. Capture is enabled only if it
 * would not make the application's writes fail, and if a run could then read the changes.
 */
final class CapturePrerequisites {
  private static final int LONGEST_INSTANCE_NAME = 100;
  private static final String LEAVE_OUT = "list the other columns under 'columns'";
  private static final String LIFT_LIMIT =
      "have an administrator run EXEC sys.sp_configure 'max text repl size', -1; RECONFIGURE, or on"
          + " Amazon RDS set it to 2147483647 in the parameter group";

  private final JdbcSession session;
  private final ReadSpec read;
  private final CaptureInstances captures;
  private final CaptureJobStatus job;
  private final String table;
  private final List<CatalogColumn> columns;

  CapturePrerequisites(JdbcSession session, ReadSpec read) {
    this.session = session;
    this.read = read;
    captures = new CaptureInstances(session, read);
    job = new CaptureJobStatus(session);
    table = captures.table();
    if (!TSql.exists(session, table)) {
      throw SqlServerTableSource.noSuchTable(session, read);
    }
    columns = CatalogColumn.listOf(session, table);
  }

  List<Prerequisite> list() {
    Optional<Boolean> isCaptured = captures.isCaptured();
    if (isCaptured.isEmpty()) {
      return List.of(
          Prerequisite.manual(
              table + " is not a table", "read the tables behind it, or read it with a cursor"));
    }
    List<Prerequisite> missing = new ArrayList<>();
    refuse(
        missing,
        CatalogColumn::isComputed,
        "is computed, and so is always NULL in the change table",
        LEAVE_OUT);
    missing.addAll(isCaptured.get() ? ofCapturedTable() : ofNewTable());
    return missing;
  }

  private List<Prerequisite> ofNewTable() {
    List<Prerequisite> missing = new ArrayList<>(job.obstacles());
    refuse(
        missing,
        column -> column.isColumnSet() || column.type().is("sql_variant"),
        "is a column set or a sql_variant, whose changes cannot be read",
        LEAVE_OUT);
    refuse(
        missing,
        CatalogColumn::hasOtherCodePage,
        "has another code page than its database, so SQL Server may capture its non-ASCII"
            + " characters wrongly",
        "change it to nvarchar, or "
            + LEAVE_OUT
            + ". If it holds only ASCII, enable capture yourself with sys.sp_cdc_enable_table");
    limitOnWrites()
        .map(harm -> "if " + table + " were captured, " + harm)
        .ifPresent(
            what -> missing.add(Prerequisite.manual(what, LIFT_LIMIT + "; or " + LEAVE_OUT)));
    String name = captures.name();
    if (name.length() > LONGEST_INSTANCE_NAME
        || TSql.exists(session, CaptureInstances.tableOf(name))) {
      missing.add(
          Prerequisite.manual(
              "the capture instance name "
                  + Problem.quote(name)
                  + " is too long, or belongs to another table",
              "set 'capture_instance' to a new name of at most 100 characters"));
    }
    if (missing.isEmpty()) {
      missing.add(Prerequisite.ofSql(table + " is not captured", enableStatement(name)));
    }
    return missing;
  }

  private List<Prerequisite> ofCapturedTable() {
    if (!TSql.exists(session, "cdc.change_tables")) {
      String grant = TSql.grant(session, "SELECT ON SCHEMA::cdc");
      return List.of(Prerequisite.ofSql("the user may not read the change tables", grant));
    }
    String name = captures.name();
    List<String> names = captures.names();
    if (names.stream().noneMatch(name::equalsIgnoreCase)) {
      return List.of(
          Prerequisite.manual(
              table + " has no capture instance " + Problem.quote(name),
              "set 'capture_instance' to " + Strings.join(" or ", names, Problem::quote)));
    }
    List<String> inChangeTable = TSql.columnNames(session, CaptureInstances.tableOf(name), "");
    if (!inChangeTable.isEmpty() && !inChangeTable.contains("__$command_id")) {
      return List.of(
          Prerequisite.manual(
              "the change table of "
                  + table
                  + " has no __$command_id, so the order of its changes is unknown",
              CaptureJobStatus.UPDATE_SERVER + ". Then " + switchInstanceFix(names)));
    }
    List<CatalogColumn> captured = captures.capturedAmong(columns, name);
    return used(column -> !column.isComputed() && !captured.contains(column)).stream()
        .map(column -> uncaptured(column, inChangeTable.contains(column.name()), names))
        .toList();
  }

  /** A change table keeps a dropped column, and fills it with NULL even if the name comes back. */
  private Prerequisite uncaptured(
      CatalogColumn column, boolean wasDropped, List<String> instances) {
    return Prerequisite.manual(
        describe(column)
            + (wasDropped ? " was dropped and added again, and" : "")
            + " is not captured",
        LEAVE_OUT
            + "; or "
            + switchInstanceFix(instances)
            + (wasDropped ? ". Give that run --full-refresh" : ""));
  }

  /** Explains how to switch to an instance that has every column. A table can have only two. */
  private String switchInstanceFix(List<String> instances) {
    String own = captures.name();
    Optional<String> other =
        instances.stream().filter(name -> !name.equalsIgnoreCase(own)).findFirst();
    String keepOld = "in 'capture_instance', and keep the old instance until a run has ended";
    if (other.isPresent()
        && captures.capturedAmong(columns, other.get()).containsAll(used(column -> true))) {
      return "name " + Problem.quote(other.get()) + " " + keepOld;
    }
    String next = other.orElse(own + "_2");
    return (limitOnWrites().isPresent() ? LIFT_LIMIT + "; then " : "")
        + other.map(name -> "if nothing else reads " + Problem.quote(name) + ", ").orElse("")
        + "run "
        + other.map(name -> captures.disableStatement(name) + "; ").orElse("")
        + enableStatement(next)
        + ", then name "
        + Problem.quote(next)
        + " "
        + keepOld;
  }

  /** Unused large columns are left out of capture, so that writes to them have no size limit. */
  private String enableStatement(String instance) {
    List<CatalogColumn> wanted =
        columns.stream().filter(column -> !column.isLarge() || column.isReadBy(read)).toList();
    boolean leavesOut = wanted.size() < columns.size() && job.largestWrite().isPresent();
    return captures.enableStatement(instance, leavesOut ? wanted : List.of());
  }

  /** Describes the writes that capture would make fail, if there are any. */
  private Optional<String> limitOnWrites() {
    List<CatalogColumn> large = used(CatalogColumn::isLarge);
    if (large.isEmpty()) {
      return Optional.empty();
    }
    String harm = "writing more than %s bytes to its column %s would fail with error 7139";
    String name = Problem.quote(large.get(0).name());
    return job.largestWrite().map(bytes -> Strings.format(harm, bytes, name));
  }

  /** Warns of the restrictions that capture puts on the application. */
  List<Problem> warnings() {
    if (!captures.isCaptured().orElse(false)) {
      return List.of(
          risk(
              "once "
                  + table
                  + " is captured, SQL Server refuses to TRUNCATE it or rename its columns",
              "use DELETE in place of TRUNCATE. To end the capture, run "
                  + captures.disableStatement(captures.name())));
    }
    return limitOnWrites()
        .map(harm -> risk(table + " is captured, so " + harm, LIFT_LIMIT))
        .stream()
        .toList();
  }

  private Problem risk(String what, String fix) {
    return new Problem(ErrorCode.SOURCE_AT_RISK, what, read.place(), fix);
  }

  private void refuse(
      List<Prerequisite> missing, Predicate<CatalogColumn> test, String why, String fix) {
    used(test)
        .forEach(column -> missing.add(Prerequisite.manual(describe(column) + " " + why, fix)));
  }

  private List<CatalogColumn> used(Predicate<CatalogColumn> test) {
    return columns.stream().filter(column -> column.isReadBy(read)).filter(test).toList();
  }

  private String describe(CatalogColumn column) {
    return "column " + Problem.quote(column.name()) + " of " + table;
  }
}
