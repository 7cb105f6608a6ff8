package dev.tidemark.connectors.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds and describes the capture instances of a table. A table can have at most two. */
final class CaptureInstances {
  static final Option<String> OPTION =
      Option.of(
          "capture_instance",
          OptionType.NAME,
          "With `cdc`, the capture instance to read. `<schema>_<table>` if absent.");

  /**
   * A capture instance.
   *
   * @param first the lowest position from which the instance has every change
   */
  record Instance(String name, CursorValue first) {
    String table() {
      return tableOf(name);
    }
  }

  private final JdbcSession session;
  private final ReadSpec read;
  private final TableName table;
  private final String name;
  private @Nullable Instance configured;

  CaptureInstances(JdbcSession session, ReadSpec read) {
    this.session = session;
    this.read = read;
    table = TSql.name(read);
    name = read.options().find(OPTION).orElse(table.schema() + "_" + table.table());
  }

  static String tableOf(String instance) {
    return new TableName("cdc", instance + "_CT").sql();
  }

  static Optional<CursorValue> lsn(JdbcSession session, String expression) {
    return session
        .first("SELECT CONVERT(varchar(22), " + expression + ", 1)")
        .filter(text -> !text.isEmpty())
        .map(CursorType.CDC_LSN::parse);
  }

  /** Returns the name of the instance that the entity is configured to read. */
  String name() {
    return name;
  }

  /** The quoted name of the captured table. */
  String table() {
    return table.sql();
  }

  List<String> names() {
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
        + TSql.text(instance);
  }

  /** Returns the statement that creates an instance. An empty list captures all columns. */
  String enableStatement(String instance, List<CatalogColumn> columns) {
    String list = Strings.list(columns, column -> "[" + column.name().replace("]", "]]") + "]");
    return procedure("enable", instance)
        + ", @role_name = NULL"
        + (list.isEmpty() ? "" : ", @captured_column_list = " + TSql.text(list));
  }

  String disableStatement(String instance) {
    return procedure("disable", instance);
  }

  /** Whether the table has any instance. Empty if the entity is not a table. */
  Optional<Boolean> isCaptured() {
    return session
        .first(
            "SELECT CAST(is_tracked_by_cdc AS int) FROM sys.tables WHERE object_id = "
                + TSql.objectId(table.sql()))
        .map("1"::equals);
  }

  /**
   * Returns the columns that an instance captures. They are matched by id as well as by name,
   * because a change table keeps a dropped column.
   */
  List<CatalogColumn> capturedAmong(List<CatalogColumn> columns, String instance) {
    Map<String, String> ids =
        session.pairs(
            "SELECT c.column_name, c.column_id FROM cdc.captured_columns c JOIN cdc.change_tables t"
                + " ON t.object_id = c.object_id WHERE t.capture_instance = "
                + TSql.text(instance));
    return columns.stream()
        .filter(column -> Integer.toString(column.id()).equals(ids.get(column.name())))
        .toList();
  }

  /** Returns the lowest position of the configured instance, or empty until it has started. */
  Optional<CursorValue> start() {
    return find(name).map(Instance::first);
  }

  private Optional<Instance> find(String instance) {
    return lsn(session, "sys.fn_cdc_get_min_lsn(" + TSql.text(instance) + ")")
        .filter(first -> first.number().signum() > 0)
        .map(first -> new Instance(instance, first));
  }

  private Instance get(String instance) {
    Optional<Instance> found = find(instance);
    if (found.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.LOG_NOT_READY,
          "the capture instance "
              + Problem.quote(instance)
              + " is unknown or has not started yet, or the user has no permission on it",
          read.place(),
          "check 'capture_instance', that the capture job runs, and that the user is in the"
              + " instance's role and may SELECT the table");
    }
    return found.get();
  }

  /** Returns the instance that the entity is configured to read. */
  Instance configured() {
    if (configured == null) {
      configured = get(name);
    }
    return configured;
  }

  /** Returns the instances with the changes after a position, oldest first. */
  List<Instance> covering(CursorValue after) {
    if (reaches(configured(), after)) {
      return List.of(configured());
    }
    for (String other : names()) {
      Optional<Instance> older = find(other).filter(instance -> reaches(instance, after));
      if (older.isPresent()) {
        return List.of(older.get(), configured());
      }
    }
    throw changesGone(configured(), after);
  }

  /** Fails if an instance no longer has the changes after a position. */
  void require(String instance, CursorValue after) {
    Instance found = get(instance);
    if (!reaches(found, after)) {
      throw changesGone(found, after);
    }
  }

  private static boolean reaches(Instance instance, CursorValue after) {
    return !instance.first().justBelow().isAbove(after);
  }

  private TidemarkException changesGone(Instance instance, CursorValue after) {
    String why =
        Strings.format(
            "the changes after %s are gone: %s starts at %s",
            after, Problem.quote(instance.name()), instance.first());
    return new TidemarkException(ChangeLog.gap(read, why));
  }
}
