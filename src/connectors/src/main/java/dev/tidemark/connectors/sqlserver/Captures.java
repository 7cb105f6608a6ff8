package dev.tidemark.connectors.sqlserver;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.LogReads;
import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.connectors.jdbc.TableName;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.Shape;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.log.Need;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.type.Identifiers;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The capture instances of a table, of which it can have two. */
final class Captures {
  static final Option<String> OPTION =
      Option.of(
          "capture_instance",
          Shape.NAME,
          "With `cdc`, the capture instance to read. `<schema>_<table>` if absent.");

  /**
   * One of them.
   *
   * @param first the lowest position from which it has every change
   */
  record Instance(String name, CursorValue first) {
    String table() {
      return tableOf(name);
    }
  }

  private final Session session;
  private final ReadSpec read;
  private final TableName table;
  private final String name;
  private @Nullable Instance own;

  Captures(Session session, ReadSpec read) {
    this.session = session;
    this.read = read;
    table = TSql.name(read.entity(), read.place());
    name = read.options().find(OPTION).orElse(table.schema() + "_" + table.table());
  }

  private static String tableOf(String instance) {
    return new TableName("cdc", instance + "_CT").sql();
  }

  static Optional<CursorValue> lsn(Session session, String expression) {
    return session
        .first("SELECT CONVERT(varchar(22), " + expression + ", 1)")
        .filter(text -> !text.isEmpty())
        .map(CursorType.CDC_LSN::parse);
  }

  private List<String> names() {
    return session.column(
        "SELECT capture_instance FROM cdc.change_tables WHERE source_object_id = "
            + TSql.objectId(table.sql()));
  }

  private String procedure(String verb, String instance) {
    return "EXEC sys.sp_cdc_"
        + verb
        + "_table @source_schema = "
        + TSql.text(requireNonNull(table.schema()))
        + ", @source_name = "
        + TSql.text(table.table())
        + ", @capture_instance = "
        + TSql.text(instance)
        + (verb.equals("enable") ? ", @role_name = NULL" : "");
  }

  private Optional<String> tracking() {
    return session.first(
        "SELECT CAST(is_tracked_by_cdc AS int) FROM sys.tables WHERE object_id = "
            + TSql.objectId(table.sql()));
  }

  List<Need> needs() {
    if (!TSql.exists(session, table.sql())) {
      throw TableSource.noSuchTable(session, read);
    }
    Optional<String> tracking = tracking();
    if (tracking.isEmpty()) {
      return List.of(
          Need.byHand(
              table.sql() + " is not a table",
              "read the tables behind it, or read it with a cursor"));
    }
    if (tracking.get().equals("0")) {
      return List.of(Need.ofSql(table.sql() + " is not captured", procedure("enable", name)));
    }
    if (!TSql.exists(session, "cdc.change_tables")) {
      return List.of(
          Need.ofSql(
              "the user may not read the change tables",
              "GRANT SELECT ON SCHEMA::cdc TO "
                  + Identifiers.quote(session.first("SELECT USER_NAME()").orElseThrow())));
    }
    List<String> names = names();
    if (names.stream().noneMatch(name::equalsIgnoreCase)) {
      return List.of(
          Need.byHand(
              table.sql() + " has no capture instance " + Problem.show(name),
              "set 'capture_instance' to "
                  + names.stream().map(Problem::show).collect(joining(" or "))));
    }
    List<String> captured = columnsOf(session, tableOf(name));
    return session
        .rows(
            "SELECT name, CAST(is_computed AS int) FROM sys.columns WHERE object_id = "
                + TSql.objectId(table.sql()))
        .stream()
        .filter(
            column ->
                LogReads.selects(read, column.get(0))
                    && (column.get(1).equals("1") || !captured.contains(column.get(0))))
        .map(
            column ->
                Need.byHand(
                    "column "
                        + Problem.show(column.get(0))
                        + " of "
                        + table.sql()
                        + (column.get(1).equals("1")
                            ? " is computed, and so is always NULL in the change table"
                            : " is not captured"),
                    "list the others under 'columns'"
                        + (column.get(1).equals("1")
                            ? ""
                            : "; or run "
                                + procedure("enable", name + "_2")
                                + ", name that in 'capture_instance', and keep the old one until a"
                                + " run has ended")))
        .toList();
  }

  static List<String> columnsOf(Session session, String table) {
    return session.column("SELECT name FROM sys.columns WHERE object_id = " + TSql.objectId(table));
  }

  List<String> undoing() {
    return tracking().orElse("0").equals("1") ? List.of(procedure("disable", name)) : List.of();
  }

  private Optional<Instance> find(String instance) {
    return lsn(session, "sys.fn_cdc_get_min_lsn(" + TSql.text(instance) + ")")
        .filter(first -> first.number().signum() > 0)
        .map(first -> new Instance(instance, first));
  }

  private Instance get(String instance) {
    return find(instance)
        .orElseThrow(
            () ->
                new TidemarkException(
                    Code.LOG_NOT_READY,
                    "the capture instance "
                        + Problem.show(instance)
                        + " is unknown or has not started yet, or the user has no permission on it",
                    read.place(),
                    "check 'capture_instance', that the capture job runs, and that the user is in"
                        + " the instance's role and may SELECT the table"));
  }

  /** The one that the entity names. */
  Instance own() {
    if (own == null) {
      own = get(name);
    }
    return own;
  }

  /**
   * Those that have the changes after a position, in order. A newer one takes over where it starts.
   */
  List<Instance> covering(CursorValue after, CursorValue head) {
    if (after.isAbove(head) && after.isAbove(own().first())) {
      throw new TidemarkException(
          ChangeLog.gap(read, "the log ends before the stored " + after + ", as after a restore"));
    }
    if (reaches(own(), after)) {
      return List.of(own());
    }
    return List.of(
        names().stream()
            .flatMap(other -> find(other).stream())
            .filter(other -> reaches(other, after))
            .findFirst()
            .orElseThrow(() -> gone(own(), after)),
        own());
  }

  /** Fails if an instance no longer has the changes after a position. */
  void require(String instance, CursorValue after) {
    Instance found = get(instance);
    if (!reaches(found, after)) {
      throw gone(found, after);
    }
  }

  private static boolean reaches(Instance instance, CursorValue after) {
    return !instance.first().justBelow().isAbove(after);
  }

  private TidemarkException gone(Instance instance, CursorValue after) {
    return new TidemarkException(
        ChangeLog.gap(
            read,
            "those after "
                + after
                + " are gone: "
                + Problem.show(instance.name())
                + " starts at "
                + instance.first()));
  }
}
