package dev.tidemark.connectors.generic;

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
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.sql.DatabaseMetaData;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a target table in standard SQL. */
final class GenericTargetTable implements TargetTable {
  private final JdbcSession session;
  private final GenericMetadata metadata;
  private final TableName written;

  private @Nullable TableName resolved;
  private @Nullable GenericTypes types;

  GenericTargetTable(JdbcSession session, TableName written) {
    this.session = session;
    this.written = written;
    metadata = new GenericMetadata(session);
  }

  private TableName resolved() {
    if (resolved == null) {
      if (!metadata.ask(DatabaseMetaData::getIdentifierQuoteString).equals("\"")
          || !metadata.ask(DatabaseMetaData::supportsTransactions)) {
        throw new TidemarkException(
            ErrorCode.WRITE_FAILED,
            "the jdbc connector writes only to a database that has transactions and puts names in"
                + " double quotes",
            "use the database's own connector, or write files for it to load");
      }
      resolved = metadata.resolve(written);
    }
    return resolved;
  }

  GenericTypes types() {
    if (types == null) {
      types = new GenericTypes(metadata);
    }
    return types;
  }

  List<String> siblings(String pattern) {
    return metadata.tables(resolved().schema(), pattern);
  }

  private String storedName(String table) {
    return table.equals(written.table()) ? resolved().table() : table;
  }

  @Override
  public String sibling(String table) {
    return new TableName(resolved().schema(), storedName(table)).sql();
  }

  @Override
  public String simpleName() {
    return written.table();
  }

  @Override
  public Map<String, String> columnsOf(String table) {
    Map<String, String> columns = new LinkedHashMap<>();
    if (metadata.exists(resolved().schema(), storedName(table))) {
      types()
          .describe(sibling(table))
          .forEach(found -> columns.put(found.column().name(), found.sql()));
    }
    return columns;
  }

  @Override
  public TargetConstraints constraints() {
    return new GenericConstraints(metadata, resolved());
  }

  @Override
  public String insert(List<TargetColumn> columns, String query) {
    Set<String> identities = constraints().identityColumns();
    boolean overrides = columns.stream().anyMatch(column -> identities.contains(column.name()));
    return TargetTable.super.insert(columns, (overrides ? "OVERRIDING SYSTEM VALUE " : "") + query);
  }

  @Override
  public void createSchema() {
    String schema = resolved().schema();
    if (schema != null && !metadata.schemas().contains(schema)) {
      session.execute("CREATE SCHEMA " + Identifiers.quote(schema));
    }
  }

  @Override
  public void checkNames(Schema columns) {
    boolean keepsCase = metadata.ask(DatabaseMetaData::supportsMixedCaseQuotedIdentifiers);
    columns.requireDistinctNames(
        "the database", name -> keepsCase ? name : name.toLowerCase(Locale.ROOT));
    int maxLength = metadata.ask(DatabaseMetaData::getMaxColumnNameLength);
    for (String name : columns.names()) {
      if (maxLength > 0 && name.length() > maxLength) {
        throw new TidemarkException(
            ErrorCode.BAD_NAMES,
            Strings.format(
                "the name %s is past the database's limit of %s characters",
                Problem.quote(name), maxLength),
            "give it a shorter name");
      }
    }
  }

  @Override
  public String typeOf(Column column) {
    return types().of(column, false);
  }

  @Override
  public String keyTypeOf(Column column, Schema key) {
    return types().of(column, true);
  }

  @Override
  public Optional<DataType> parse(String type) {
    return types().parse(type);
  }

  /** Many databases commit on DDL. For the others, running DDL first does no harm. */
  @Override
  public boolean commitsOnDdl() {
    return true;
  }

  @Override
  public String begin() {
    return JdbcSession.BY_DRIVER;
  }

  private boolean isText(String type) {
    return type.matches("(?i).*(char|text).*");
  }

  /** Standard SQL may pad the shorter of two texts before comparing them. */
  @Override
  public String exact(String value, String type) {
    return isText(type) ? "(" + value + " || '.')" : value;
  }

  private boolean ignoresCase(TargetColumn column) {
    // The column's collation decides, and an aggregate over no rows still has that collation.
    return isText(column.type())
        && !column.type().matches("(?i).*large.*")
        && (column.type().matches("(?i).*ignorecase.*|citext")
            || session.number(
                    "SELECT CASE WHEN COALESCE(MAX("
                        + column.quoted()
                        + "), 'a') = 'A' THEN 1 ELSE 0 END FROM "
                        + name()
                        + " WHERE 1 = 0")
                == 1);
  }

  @Override
  public Optional<String> findAlteredValue(String stage, TargetColumn column) {
    String value = column.stagedQuoted();
    String converted = cast(value, column.type());
    String changed =
        exact(cast(converted, column.stagedType()), column.stagedType())
            + " <> "
            + exact(value, column.stagedType());
    if (column.staged().kind() == TypeKind.NUMERIC
        && isText(column.stagedType())
        && !isText(column.type())) {
      // Trailing zeros in a fraction do not change a number that is staged as text.
      String trimmed =
          "CASE WHEN POSITION('.' IN %1$s) > 0 THEN TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM"
              + " %1$s)) ELSE %1$s END";
      changed =
          Strings.format(trimmed, cast(converted, column.stagedType()))
              + " <> "
              + Strings.format(trimmed, value);
    }
    return session.first(limitOne("SELECT " + value + " FROM " + stage + " WHERE " + changed));
  }

  /** If a column ignores letter case, a change may be invisible, so every row is updated. */
  @Override
  public String differs(List<TargetColumn> columns) {
    if (columns.stream().anyMatch(this::ignoresCase)) {
      return "1 = 1";
    }
    return Strings.join(" OR ", columns, this::differs);
  }

  private String differs(TargetColumn column) {
    String held = column.targetValue();
    String offered = column.stagedValue(this);
    return Strings.format(
        "%3$s <> %4$s OR (%1$s IS NULL AND %2$s IS NOT NULL) OR (%1$s IS NOT NULL AND %2$s IS"
            + " NULL)",
        held, offered, exact(held, column.type()), exact(offered, column.type()));
  }

  @Override
  public String sameKey(TargetColumn key) {
    String byIndex = TargetTable.super.sameKey(key);
    return isText(key.type())
        ? Strings.format(
            "%s AND %s = %s",
            byIndex, exact(key.targetValue(), key.type()), exact(key.stagedValue(this), key.type()))
        : byIndex;
  }

  /** A key may ignore letter case only if it has the same native type in the source. */
  @Override
  public void checkKey(TargetColumn key) {
    if (ignoresCase(key) && (key.needsCast() || !types().isNative(key.staged()))) {
      throw new TidemarkException(
          ErrorCode.BAD_KEY,
          name()
              + " ignores letter case in the key "
              + Problem.quote(key.name())
              + ", so it could treat two different keys as equal",
          "give the column a collation that tells case apart, or merge on another key");
    }
  }

  @Override
  public long removeAllRows() {
    ForeignKeyGuard.refuse(
        session, name(), metadata.catalog(), resolved(), ForeignKeyGuard::cascades);
    return session.execute("DELETE FROM " + name());
  }

  @Override
  public Optional<String> findCascade() {
    return ForeignKeyGuard.findCascade(session, null, resolved());
  }

  @Override
  public String within(TargetColumn column, Interval interval) {
    NativeType type = new NativeType(GenericConnector.NAME, column.type());
    return new GenericDialect("\"")
        .within(new Column(column.name(), column.staged().type(), type), interval);
  }

  @Override
  public String limitOne(String query) {
    return query + " FETCH FIRST 1 ROWS ONLY";
  }

  @Override
  public String assign(
      String table, Map<String, String> values, String source, String on, String condition) {
    return merge(table, source, on, condition)
        + "UPDATE SET "
        + TargetColumn.assignments(values, "");
  }

  @Override
  public String delete(List<TargetColumn> keys, String source, String on, String condition) {
    return merge(name(), source, on, condition) + "DELETE";
  }

  private static String merge(String table, String source, String on, String condition) {
    return Strings.format(
        "MERGE INTO %s t USING %s s ON (%s AND %s) WHEN MATCHED THEN ",
        table, source, on, condition);
  }
}
