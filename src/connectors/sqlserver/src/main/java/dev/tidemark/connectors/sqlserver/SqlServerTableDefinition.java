package dev.tidemark.connectors.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.connectors.jdbc.TableDefinition;
import dev.tidemark.connectors.jdbc.TargetColumn;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Defines the names and types of a SQL Server table. {@link #typeOf} returns the stage's type. The
 * target may get a narrower type: the source's own, or the type in the {@code columns} option.
 */
abstract class SqlServerTableDefinition implements TableDefinition {
  static final Option<TreeMap<String, String>> COLUMNS =
      Option.of(
          "columns",
          new OptionType<>(
              "a map of column names to T-SQL types", node -> declarations(node).map(TreeMap::new)),
          "The T-SQL types that these columns are created with. A value that would change in one"
              + " fails the run.");

  private static final int MAX_NAME = 128;
  private static final int KEY_BYTES = 900;

  /** The largest size of a fixed-size key column. */
  private static final int FIXED_BYTES = 17;

  /** This collation distinguishes letter case and accents. */
  private static final String EXACT_COLLATION = "Latin1_General_100_BIN2";

  final JdbcSession session;
  final String schema;
  private final String table;
  private final Map<String, String> declared;
  private final FileLine place;
  private @Nullable String collation;

  SqlServerTableDefinition(JdbcSession session, WriteSpec write) {
    TableName name = TSql.name(write.entity(), write.place());
    this.session = session;
    schema = requireNonNull(name.schema());
    table = name.table();
    declared = write.options().find(COLUMNS).orElseGet(TreeMap::new);
    place = write.options().placeOf(COLUMNS);
  }

  private static Optional<SortedMap<String, String>> declarations(ConfigNode node) {
    if (!(node instanceof ConfigNode.Mapping columns)) {
      return Optional.empty();
    }
    TreeMap<String, String> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (ConfigNode.Entry entry : columns.entries()) {
      String written = OptionType.TEXT.read(entry.key(), entry.value());
      Optional<SqlServerType> type = SqlServerType.declared(written);
      if (type.isEmpty()) {
        throw new TidemarkException(
            ErrorCode.BAD_VALUE,
            Strings.format(
                "column %s cannot have the type %s",
                Problem.quote(entry.key()), Problem.quote(written)),
            entry.place(),
            "give a T-SQL type with its size, in quotes, as in \"nvarchar(50)\" or"
                + " \"decimal(12,2)\"");
      }
      types.put(entry.key(), type.get().toString());
    }
    return Optional.of(types);
  }

  @Override
  public String sibling(String other) {
    return new TableName(schema, other).sql();
  }

  @Override
  public String simpleName() {
    return table;
  }

  @Override
  public Map<String, String> columnsOf(String other) {
    Map<String, String> types = new LinkedHashMap<>();
    if (other.length() <= MAX_NAME && TSql.exists(session, sibling(other))) {
      TSql.describe(session, "SELECT * FROM " + sibling(other))
          .forEach(column -> types.put(column.getKey(), column.getValue().toString()));
    }
    return types;
  }

  /** The names of the target's columns that meet a condition on {@code sys.columns}. */
  List<String> columnsWhere(String condition) {
    return TSql.columnNames(session, name(), " AND (" + condition + ")");
  }

  /**
   * The lock lasts for the transaction, so that two sinks do not both create the schema or its
   * ledger.
   */
  @Override
  public void createSchema() {
    session.execute(
        "EXEC sys.sp_getapplock @Resource = "
            + TSql.text("tidemark_schema_" + Identifiers.digest(schema.toLowerCase(Locale.ROOT)))
            + ", @LockMode = 'Exclusive', @LockTimeout = -1; IF SCHEMA_ID("
            + TSql.text(schema)
            + ") IS NULL EXEC ("
            + TSql.text("CREATE SCHEMA " + Identifiers.quote(schema))
            + ")");
  }

  @Override
  public void checkNames(Schema columns) {
    if (ServerEdition.of(session) == ServerEdition.WAREHOUSE) {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          "a Fabric Warehouse or a serverless Synapse pool cannot be a sink, because it cannot"
              + " store nvarchar",
          "write Parquet files and load those into it, or write to an Azure SQL database");
    }
    columns.requireDistinctNames(
        "SQL Server", name -> name.toLowerCase(Locale.ROOT).stripTrailing());
    for (String name : Stream.concat(Stream.of(schema, table), columns.names().stream()).toList()) {
      if (name.length() > MAX_NAME) {
        throw new TidemarkException(
            ErrorCode.BAD_NAMES,
            "SQL Server cannot have the name " + Problem.quote(name),
            "give it at most 128 characters");
      }
    }
    declared.keySet().forEach(name -> columns.require(name, "the query for " + name(), place));
  }

  /**
   * Returns the source's type if the source is SQL Server, or else a type that holds every value.
   */
  private SqlServerType targetType(Column column) {
    Optional<String> own = column.sqlIn(SqlServerConnector.NAME);
    if (own.isPresent()) {
      return SqlServerType.parse(own.get().equals("rowversion") ? "binary(8)" : own.get());
    }
    SqlServerType type = SqlServerType.of(column.type());
    return type.isText() ? type.collated(databaseCollation()) : type;
  }

  /** In a key, the unlimited columns share the index bytes that the other columns leave. */
  private SqlServerType targetType(Column column, Schema key) {
    SqlServerType type = targetType(column);
    if (type.size() != SqlServerType.MAX || !key.columns().contains(column)) {
      return type;
    }
    int taken = 0;
    int sharing = 0;
    for (SqlServerType other : key.columns().stream().map(this::targetType).toList()) {
      if (other.size() == SqlServerType.MAX) {
        sharing++;
      } else {
        taken += other.isText() || other.isBinary() ? other.size() * width(other) : FIXED_BYTES;
      }
    }
    SqlServerType bounded = type.sized(Math.max(1, (KEY_BYTES - taken) / sharing / width(type)));
    return column.sqlIn(SqlServerConnector.NAME).isPresent()
        ? bounded
        : bounded.collated(EXACT_COLLATION);
  }

  private static int width(SqlServerType type) {
    return type.is("nchar", "nvarchar") ? 2 : 1;
  }

  private String databaseCollation() {
    if (collation == null) {
      collation =
          session.value("SELECT CAST(DATABASEPROPERTYEX(DB_NAME(), 'Collation') AS nvarchar(128))");
    }
    return collation;
  }

  @Override
  public String typeOf(Column column) {
    return targetType(column).staged().toString();
  }

  @Override
  public String keyTypeOf(Column column, Schema key) {
    return targetType(column, key).staged().toString();
  }

  /** Whether the target column has exactly the type that the column has in the source. */
  boolean isOwnType(TargetColumn column) {
    return column.staged().sqlIn(SqlServerConnector.NAME).isPresent()
        && targetType(column.staged()).toString().equals(column.type());
  }

  @Override
  public String create(String quotedName, Schema columns, Schema key) {
    return create(
        quotedName, TableDefinition.withPrimaryKey(definitions(columns, key, Map.of()), key));
  }

  @Override
  public List<String> targetDefinitions(Schema columns, Schema key) {
    return definitions(columns, key, declared);
  }

  private List<String> definitions(Schema columns, Schema key, Map<String, String> chosen) {
    return columns.columns().stream()
        .map(
            column ->
                Identifiers.quote(column.name())
                    + " "
                    + chosen.getOrDefault(column.name(), targetType(column, key).toString()))
        .toList();
  }

  /** Unlike other databases, SQL Server would count two NULLs as the same value. */
  @Override
  public String createIndex(String index, TableConstraints.Index definition) {
    String known =
        Strings.join(
            " AND ", definition.columns(), column -> Identifiers.quote(column) + " IS NOT NULL");
    return TableDefinition.super.createIndex(index, definition)
        + (definition.unique() ? " WHERE " + known : "");
  }

  @Override
  public Optional<DataType> parse(String type) {
    return Optional.of(SqlServerType.parse(type).dataType());
  }

  @Override
  public String addColumn(String quoted, String type) {
    String chosen =
        declared.entrySet().stream()
            .filter(column -> Identifiers.quote(column.getKey()).equalsIgnoreCase(quoted))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(type);
    return "ALTER TABLE " + name() + " ADD " + quoted + " " + chosen;
  }

  /**
   * Compares T-SQL types, because several map to one Tidemark type. A column keeps its collation,
   * and a column in the {@link #COLUMNS} option keeps its type.
   */
  @Override
  public Optional<String> widen(TargetColumn column) {
    SqlServerType held = SqlServerType.parse(column.type());
    SqlServerType own = targetType(column.staged());
    SqlServerType offered =
        own.size() == SqlServerType.MAX
            ? own.sized(SqlServerType.parse(column.stagedType()).size())
            : own;
    if (declared.containsKey(column.name()) || held.equals(offered)) {
      return Optional.empty();
    }
    if ((held.isText() && offered.isText())
        || (held.is("binary", "varbinary") && offered.is("binary", "varbinary"))) {
      int width = Math.max(width(held), width(offered));
      int size =
          Math.min(held.size(), offered.size()) == SqlServerType.MAX
              ? SqlServerType.MAX
              : Math.max(held.size(), offered.size());
      String name = held.isBinary() ? "varbinary" : width == 2 ? "nvarchar" : "varchar";
      SqlServerType wider =
          new SqlServerType(
              name, size * width > 8000 ? SqlServerType.MAX : size, 0, held.collation());
      return size == held.size() && width == width(held)
          ? Optional.empty()
          : Optional.of(wider.toString());
    }
    if (held.is("tinyint") && offered.is("smallint")) {
      return Optional.of(offered.toString());
    }
    return TableDefinition.super.widen(
        new TargetColumn(
            column.staged(), column.stagedType(), column.name(), held.staged().toString()));
  }

  /** ALTER COLUMN drops NOT NULL unless the statement repeats it. */
  @Override
  public String retype(TargetColumn column, String type) {
    String nulls = columnsWhere("is_nullable = 0").contains(column.name()) ? " NOT NULL" : " NULL";
    return "ALTER TABLE " + name() + " ALTER COLUMN " + column.quoted() + " " + type + nulls;
  }
}
