package dev.tidemark.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.connectors.jdbc.ForeignKeyCatalog;
import dev.tidemark.connectors.jdbc.ForeignKeyGuard;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.connectors.jdbc.TargetColumn;
import dev.tidemark.connectors.jdbc.TargetConstraints;
import dev.tidemark.connectors.jdbc.TargetTable;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a target table in PostgreSQL's dialect. */
final class PostgresTargetTable implements TargetTable {
  private static final int MAX_NAME_BYTES = 63;

  private final JdbcSession session;
  private final TableName written;
  private @Nullable String schema;

  PostgresTargetTable(JdbcSession session, TableName written) {
    this.session = session;
    this.written = written;
    schema = written.schema();
  }

  /** Returns the named schema, or else the schema that the search path chooses for the table. */
  String schema() {
    if (schema == null) {
      String query =
          "SELECT coalesce((SELECT nspname FROM pg_namespace WHERE oid = (SELECT relnamespace FROM"
              + " pg_class WHERE oid = %s)), current_schema(), 'public')";
      schema =
          session
              .recent(Strings.format(query, PostgresTypes.regclass(written.sql())))
              .get(0)
              .get(0);
    }
    return schema;
  }

  @Override
  public String sibling(String table) {
    return new TableName(schema(), table).sql();
  }

  @Override
  public String simpleName() {
    return written.table();
  }

  @Override
  public Map<String, String> columnsOf(String table) {
    // A domain counts as its base type, whose checks then apply.
    String query =
        "SELECT attname, coalesce((SELECT format_type(typbasetype, typtypmod) FROM pg_type WHERE"
            + " oid = atttypid AND typtype = 'd'), format_type(atttypid, atttypmod)) FROM"
            + " pg_attribute WHERE attrelid = (%s) AND attnum > 0 AND NOT attisdropped ORDER BY"
            + " attnum";
    Map<String, String> columns = new LinkedHashMap<>();
    session
        .catalog(Strings.format(query, selectOid(table)))
        .forEach(row -> columns.put(row.get(0), row.get(1)));
    return columns;
  }

  @Override
  public boolean exists(String table) {
    return !session.catalog(selectOid(table)).isEmpty();
  }

  /** Unlike to_regclass, this sees a table that another session has created a moment ago. */
  private String selectOid(String table) {
    return selectInSchema("oid", "relname = " + Identifiers.literal(table));
  }

  /** A query for the schema's relations. Subqueries take far less time to plan than joins. */
  String selectInSchema(String column, String condition) {
    return Strings.format(
        "SELECT %s FROM pg_class WHERE %s AND relnamespace = (SELECT oid FROM pg_namespace WHERE"
            + " nspname = %s)",
        column, condition, Identifiers.literal(schema()));
  }

  @Override
  public List<String> missingGrants(WriteSpec write) {
    return new PostgresGrants(session, schema()).missing(written.table(), write);
  }

  @Override
  public TargetConstraints constraints() {
    return new PostgresConstraints(session, new TableName(schema(), simpleName()));
  }

  @Override
  public Optional<ForeignKeyCatalog> foreignKeys() {
    return Optional.of(new PostgresForeignKeys(session, this));
  }

  @Override
  public void useEnums(Map<String, TableConstraints.EnumType> enums) {
    new PostgresEnums(session, this).use(enums);
  }

  @Override
  public boolean canIndex(String type) {
    return !type.equals("json");
  }

  /** Values of these types can be equal but print differently, like 1.0 and 1.00. */
  @Override
  public boolean matchesLoosely(TargetColumn key) {
    return key.type().matches("(.+\\.)?citext")
        || (!key.needsCast()
            && key.type().matches("(numeric|interval|jsonb|real|double precision|bpchar)(\\[])?"));
  }

  @Override
  public void createSchema() {
    lockName(schema());
    // IF NOT EXISTS would need a grant even when nothing is missing.
    if (!hasSchema()) {
      session.execute("CREATE SCHEMA " + Identifiers.quote(schema()));
    }
  }

  boolean hasSchema() {
    return session.hasRows(
        "SELECT 1 FROM pg_namespace WHERE nspname = " + Identifiers.literal(schema()));
  }

  /**
   * Locks a name until the transaction ends, because IF NOT EXISTS fails when two sessions race.
   */
  void lockName(String name) {
    session.execute(
        "SELECT pg_advisory_xact_lock(hashtext(" + Identifiers.literal("tidemark " + name) + "))");
  }

  @Override
  public void checkNames(Schema columns) {
    columns.requireDistinctNames("PostgreSQL", name -> name);
    for (String name :
        Stream.concat(Stream.of(schema(), simpleName()), columns.names().stream()).toList()) {
      if (name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
        throw new TidemarkException(
            ErrorCode.BAD_NAMES,
            "PostgreSQL would cut the name " + Problem.quote(name) + " to 63 bytes",
            "give it a shorter name");
      }
    }
  }

  @Override
  public String typeOf(Column column) {
    return PostgresTypes.of(column);
  }

  @Override
  public Optional<DataType> parse(String type) {
    return Optional.of(PostgresTypes.parse(type));
  }

  @Override
  public Optional<String> findAlteredValue(String stage, TargetColumn target) {
    Column column = target.staged();
    String targetType = target.type();
    String value = Identifiers.quote(column.name());
    String own = typeOf(column);
    String unlimited =
        own.replaceFirst("\\(.*\\)", "")
            .replaceFirst("^(character|bit)\\b(?! varying)", "$1 varying");
    String changed = cast(cast(value, targetType), unlimited) + " IS DISTINCT FROM " + value;
    if (targetType.matches("text|character.*") || own.matches("(json|xml|point|polygon)(\\[])?")) {
      changed = cast(value, targetType) + "::text <> " + value + "::text";
    }
    if (targetType.startsWith("json")) {
      // Only the layout of the document can change, so only a failed cast counts.
      String document = value + (column.kind() == TypeKind.LIST ? "" : "::text");
      changed = value + " IS NOT NULL AND " + cast(document, targetType) + " IS NULL";
    }
    return session.first(
        "SELECT " + value + "::text FROM " + stage + " WHERE " + changed + " LIMIT 1");
  }

  @Override
  public String differs(List<TargetColumn> columns) {
    // This compares the stored bytes, so it works for types that have no equality, such as json.
    String offered = Strings.list(columns, column -> column.stagedValue(this));
    return Strings.format(
        "ROW(%s)::record *<> ROW(%s)::record",
        Strings.list(columns, TargetColumn::targetValue), offered);
  }

  @Override
  public long removeAllRows() {
    // DELETE would follow ON DELETE CASCADE into other tables, and TRUNCATE would be refused.
    String referring =
        "SELECT relname FROM pg_constraint JOIN pg_class c ON c.oid = conrelid WHERE confrelid = %s"
            + " AND confrelid <> conrelid AND conparentid = 0";
    Optional<String> other =
        session.first(Strings.format(referring, PostgresTypes.regclass(name())));
    if (other.isPresent()) {
      throw ForeignKeyGuard.cannotEmpty(name(), other.get());
    }
    session.execute("LOCK TABLE " + name() + " IN EXCLUSIVE MODE");
    long rows = session.number("SELECT count(*) FROM " + name());
    session.execute("TRUNCATE " + name());
    return rows;
  }

  @Override
  public Optional<String> findCascade() {
    return ForeignKeyGuard.findCascade(session, null, new TableName(schema(), simpleName()));
  }

  @Override
  public String within(TargetColumn column, Interval interval) {
    return interval.toSql(column.quoted(), PostgresTypes::literal);
  }

  @Override
  public String begin() {
    return "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL work_mem = '64MB'";
  }

  @Override
  public String insert(List<TargetColumn> columns, String query) {
    return TargetTable.super.insert(columns, "OVERRIDING SYSTEM VALUE " + query);
  }
}
