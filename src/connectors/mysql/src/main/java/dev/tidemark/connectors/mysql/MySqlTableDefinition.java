package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.TableDefinition;
import dev.tidemark.connectors.jdbc.TargetColumn;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeWidening;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates and alters a MySQL target table, and chooses the types of its columns. */
abstract class MySqlTableDefinition implements TableDefinition {
  private static final int MAX_NAME = 64;
  private static final int KEY_BYTES = 3072;

  /** The most bytes that a key column of a fixed size takes. */
  private static final int FIXED_BYTES = 40;

  private static final int CHARACTER_BYTES = 4;

  /** Matches a string literal or a quoted name. Group 1 is the name. */
  private static final Pattern QUOTED =
      Pattern.compile(ColumnType.MEMBER + "|\"((?:[^\"]|\"\")*+)\"");

  final JdbcSession session;
  final String database;
  private final String table;
  private @Nullable MySqlServerFeatures features;

  MySqlTableDefinition(JdbcSession session, String database, String table) {
    this.session = session;
    this.database = database;
    this.table = table;
  }

  MySqlServerFeatures features() {
    if (features == null) {
      features = MySqlServerFeatures.of(session);
    }
    return features;
  }

  @Override
  public String name() {
    return sibling(table);
  }

  @Override
  public String sibling(String other) {
    return new TableName(database, other).sql();
  }

  @Override
  public String simpleName() {
    return table;
  }

  @Override
  public Map<String, String> columnsOf(String other) {
    Map<String, String> types = new LinkedHashMap<>();
    if (other.length() <= MAX_NAME) {
      MySqlCatalog.columns(session, sibling(other))
          .forEach(column -> types.put(column.name(), column.type()));
    }
    return types;
  }

  @Override
  public void createSchema() {
    // IF NOT EXISTS needs a grant even when nothing is missing.
    String query = "SELECT 1 FROM information_schema.schemata WHERE schema_name = ";
    if (session.first(query + Identifiers.literal(database)).isEmpty()) {
      session.execute("CREATE DATABASE IF NOT EXISTS " + Identifiers.quote(database));
    }
  }

  @Override
  public void checkNames(Schema columns) {
    columns.requireDistinctNames("MySQL", name -> name.toLowerCase(Locale.ROOT));
    for (String name :
        Stream.concat(Stream.of(database, table), columns.names().stream()).toList()) {
      if (name.length() > MAX_NAME
          || name.endsWith(" ")
          || name.chars().anyMatch(c -> Character.isSurrogate((char) c))) {
        throw new TidemarkException(
            ErrorCode.BAD_NAMES,
            "MySQL cannot have the name " + Problem.quote(name),
            "give it at most 64 characters, with no emoji and no space at the end");
      }
    }
    Optional<String> engine =
        session.first(
            "SELECT t.engine FROM information_schema.tables t JOIN information_schema.engines e"
                + " ON e.engine = t.engine WHERE e.transactions <> 'YES' AND "
                + isNamedBy("t.table_schema", "t.table_name"));
    if (engine.isPresent()) {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          name() + " uses " + engine.get() + ", which cannot undo a load that fails half way",
          forUser("run ALTER TABLE " + name() + " ENGINE = InnoDB"));
    }
  }

  /** A condition that selects this table's rows from a view of {@code information_schema}. */
  String isNamedBy(String schemaColumn, String tableColumn) {
    String schema = schemaColumn + " = " + Identifiers.literal(database);
    return schema + " AND " + tableColumn + " = " + Identifiers.literal(table);
  }

  @Override
  public String typeOf(Column column) {
    return column
        .sqlIn(MySqlConnector.NAME)
        .filter(features()::has)
        .orElseGet(() -> MySqlTypes.of(column.type(), features()));
  }

  /** Text and blob key columns share the bytes of the index that the other columns leave. */
  @Override
  public String keyTypeOf(Column column, Schema key) {
    String type = typeOf(column);
    if (!isUnlimited(type)) {
      return type;
    }
    int bytesLeft = KEY_BYTES;
    int sharing = 0;
    for (String other : key.columns().stream().map(this::typeOf).toList()) {
      Matcher sized = Pattern.compile("(?:var)?(?:char|binary)\\((\\d+)\\)").matcher(other);
      if (isUnlimited(other)) {
        sharing++;
      } else {
        bytesLeft -=
            sized.lookingAt() ? CHARACTER_BYTES * Integer.parseInt(sized.group(1)) : FIXED_BYTES;
      }
    }
    int bytes = Math.max(CHARACTER_BYTES, bytesLeft / sharing);
    String varchar = "varchar(" + bytes / CHARACTER_BYTES + ")";
    if (type.equals("json")) {
      return varchar + MySqlTypes.COLLATE + features().exactCollation();
    }
    String attributes = type.substring(MySqlTypes.base(type).length());
    return (MySqlTypes.isText(type) ? varchar : "varbinary(" + bytes + ")") + attributes;
  }

  private static boolean isUnlimited(String type) {
    return MySqlTypes.base(type).matches(".*(text|blob)|json");
  }

  @Override
  public Optional<DataType> parse(String type) {
    return Optional.of(MySqlTypes.parse(type));
  }

  /** Also widens between MySQL types that map to one type of ours, such as two varchars. */
  @Override
  public Optional<String> widen(TargetColumn column) {
    String targetType = column.type();
    String stagedType = column.stagedType();
    if (MySqlTypes.bits(targetType) > 0
        && MySqlTypes.bits(stagedType) > 0
        && !targetType.contains("COMMENT")) {
      if (holdsAllValuesOf(targetType, stagedType)) {
        return Optional.empty();
      }
      return holdsAllValuesOf(stagedType, targetType)
          ? Optional.of(stagedType)
          : TypeWidening.of(MySqlTypes.stored(targetType), MySqlTypes.stored(stagedType))
              .map(wider -> MySqlTypes.of(wider, features()));
    }
    if (!MySqlTypes.parse(targetType).equals(MySqlTypes.parse(stagedType))) {
      return TableDefinition.super.widen(column);
    }
    String base = MySqlTypes.base(targetType);
    if (base.matches("enum|set")) {
      return base.equals(MySqlTypes.base(stagedType))
              && members(stagedType).containsAll(members(targetType))
              && !members(targetType).containsAll(members(stagedType))
          ? Optional.of(stagedType)
          : Optional.empty();
    }
    // A longer binary(n) would pad the values that it has.
    if (maxLength(targetType) < 0
        || maxLength(stagedType) <= maxLength(targetType)
        || base.equals("binary")) {
      return Optional.empty();
    }
    if (isUnlimited(stagedType)) {
      return Optional.of(stagedType).filter(type -> canBeUnlimited(column));
    }
    return isUnlimited(targetType)
        ? Optional.of(base.replaceFirst("^(tiny)?(?=text|blob)", "medium"))
        : Optional.of(
            (base.equals("char") ? MySqlTypes.base(stagedType) : base)
                + "("
                + maxLength(stagedType)
                + ")");
  }

  private static Set<String> members(String type) {
    return ColumnType.MEMBER
        .matcher(type)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }

  /** A text or blob column cannot have a plain index. In MySQL it cannot have a default. */
  private boolean canBeUnlimited(TargetColumn column) {
    return MySqlCatalog.indexes(session, name()).stream()
            .noneMatch(index -> index.columns().contains(column.name()))
        && !definitionOf(column).matches(".* DEFAULT '.*");
  }

  private String definitionOf(TargetColumn column) {
    String createTable = session.rows("SHOW CREATE TABLE " + name()).get(0).get(1);
    return createTable
        .lines()
        .map(String::strip)
        .filter(line -> line.startsWith(column.quoted() + " "))
        .findFirst()
        .orElseThrow()
        .substring(column.quoted().length())
        .replaceFirst(",$", "");
  }

  private static boolean holdsAllValuesOf(String wide, String narrow) {
    return MySqlTypes.isUnsigned(wide) == MySqlTypes.isUnsigned(narrow)
        ? MySqlTypes.bits(wide) >= MySqlTypes.bits(narrow)
        : MySqlTypes.isUnsigned(narrow) && MySqlTypes.bits(wide) > MySqlTypes.bits(narrow);
  }

  /** The length of a type, or its digits of a second. It is -1 if the type has neither. */
  private static long maxLength(String type) {
    String base = MySqlTypes.base(type);
    if (base.matches("(var)?(char|binary)|time|datetime|timestamp")) {
      return type.startsWith(base + "(")
          ? Long.parseLong(type.substring(base.length() + 1, type.indexOf(')')))
          : 0;
    }
    return switch (base.replace("blob", "text")) {
      case "tinytext" -> 1L << 8;
      case "text" -> 1L << 16;
      case "mediumtext" -> 1L << 24;
      case "longtext" -> 1L << 32;
      default -> -1;
    };
  }

  /** Quotes names in backticks, because the user's session may not have ANSI_QUOTES. */
  @Override
  public String forUser(String statement) {
    return QUOTED.matcher(statement).replaceAll(found -> Matcher.quoteReplacement(requote(found)));
  }

  private static String requote(MatchResult quoted) {
    String name = quoted.group(1);
    return name == null ? quoted.group() : MySqlDialect.backticks(name.replace("\"\"", "\""));
  }

  @Override
  public boolean commitsOnDdl() {
    return true;
  }

  @Override
  public String create(String quotedName, List<String> parts) {
    // Managed servers often insist on a primary key.
    String settings =
        "SHOW VARIABLES WHERE Variable_name IN ('sql_require_primary_key',"
            + " 'innodb_force_primary_key')";
    List<String> all = new ArrayList<>(parts);
    if (parts.stream().noneMatch(part -> part.startsWith("PRIMARY KEY"))
        && session.pairs(settings).containsValue("ON")) {
      all.add("tidemark_row bigint unsigned AUTO_INCREMENT INVISIBLE PRIMARY KEY");
    }
    return TableDefinition.super.create(quotedName, all) + " ENGINE = InnoDB ROW_FORMAT = DYNAMIC";
  }

  @Override
  public boolean canIndex(String type) {
    return !type.matches("(?i)(\\w*(text|blob)|json)\\b.*");
  }

  /** MODIFY needs a whole definition, so all but the type is repeated. The collation stays. */
  @Override
  public String retype(TargetColumn column, String type) {
    String rest =
        definitionOf(column)
            .replaceFirst(
                "^ \\w+(\\((?:[\\d,]++|" + ColumnType.MEMBER + ")*+\\))?( unsigned)?( zerofill)?",
                "");
    String bareType = type.replaceFirst(" (COLLATE|COMMENT) .*", "");
    return "ALTER TABLE " + name() + " MODIFY " + column.quoted() + " " + bareType + rest;
  }
}
