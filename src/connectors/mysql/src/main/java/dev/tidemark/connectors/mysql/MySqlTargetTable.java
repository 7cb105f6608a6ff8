package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonParser;
import dev.tidemark.connectors.jdbc.ForeignKeyCatalog;
import dev.tidemark.connectors.jdbc.ForeignKeyGuard;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.StagingArea;
import dev.tidemark.connectors.jdbc.TargetColumn;
import dev.tidemark.connectors.jdbc.TargetConstraints;
import dev.tidemark.connectors.jdbc.TargetTable;
import dev.tidemark.connectors.mysql.MySqlCatalog.TableIndex;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.JsonText;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.TypeKind;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The SQL that publishes rows to a MySQL table. MySQL cannot cast to every column type, so values
 * are converted by storing them.
 */
final class MySqlTargetTable extends MySqlTableDefinition implements TargetTable {
  private static final String CONVERSION_TABLE = "tidemark_fit";

  private @Nullable Set<String> replacingNull;
  private @Nullable String lookupIndex;

  MySqlTargetTable(JdbcSession session, String database, String table) {
    super(session, database, table);
  }

  /**
   * Makes later statements find target rows through an index on these keys, and never by a scan.
   * InnoDB waits for each locked row that an UPDATE or a DELETE scans, even if it does not match.
   */
  void lookUpBy(List<String> keys) {
    lookupIndex = usableIndex(keys).orElse(null);
  }

  private String join(String source, String table) {
    return lookupIndex == null || !table.equals(name())
        ? source + " s JOIN " + table + " t"
        : source
            + " s STRAIGHT_JOIN "
            + table
            + " t FORCE INDEX ("
            + MySqlDialect.backticks(lookupIndex)
            + ")";
  }

  @Override
  public TargetConstraints constraints() {
    return new MySqlConstraints(session, this);
  }

  @Override
  public List<String> missingGrants(WriteSpec write) {
    return new MySqlGrants(session, database).missing();
  }

  /**
   * Converts each value to the target's type and back, and finds one that changed. This uses a
   * temporary table, because creating one does not commit the transaction.
   */
  @Override
  public Optional<String> findAlteredValue(String stage, TargetColumn column) {
    if (isLosslessConversion(column)) {
      return Optional.empty();
    }
    String conversions = sibling(CONVERSION_TABLE);
    session.execute("DROP TEMPORARY TABLE IF EXISTS " + conversions);
    // Three long varchars would be too much for one row.
    String own =
        column
            .stagedType()
            .replaceFirst("^varchar\\(\\d+\\)", "longtext")
            .replaceFirst("^varbinary\\(\\d+\\)", "longblob");
    String columns = "staged " + own + ", held " + column.type() + ", back " + own;
    session.execute(
        "CREATE TEMPORARY TABLE "
            + conversions
            + " (n bigint PRIMARY KEY, "
            + columns
            + ") ENGINE = InnoDB");
    String staged = column.stagedQuoted();
    String select =
        "SELECT " + String.join(", ", StagingArea.TAG, staged, staged) + " FROM " + stage;
    session.execute(
        "INSERT INTO "
            + conversions
            + " (n, staged, held) "
            + select
            + " WHERE "
            + staged
            + " IS NOT NULL");
    if (column.type().equals("json") && !features().isMariaDb()) {
      return findRoundedJson(conversions);
    }
    session.execute("UPDATE " + conversions + " SET back = held");
    boolean isText = MySqlTypes.isText(column.stagedType());
    // Trailing zeros of a fraction do not change a number that is staged as text.
    String value =
        isText && column.staged().kind().family() == TypeKind.DECIMAL
            ? "IF(INSTR(#, '.'), TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM #)), #)"
            : "#";
    String isSame = same(value.replace("#", "staged"), value.replace("#", "back"), isText);
    return session.first(
        limitOne("SELECT CAST(staged AS CHAR) FROM " + conversions + " WHERE NOT " + isSame));
  }

  /** MySQL keeps the meaning of a document, unless a number has too many digits for a double. */
  private Optional<String> findRoundedJson(String conversions) {
    try (Statement statement = session.connection().createStatement()) {
      statement.setFetchSize(1);
      ResultSet rows =
          statement.executeQuery(
              "SELECT staged, held FROM " + conversions + " WHERE staged REGEXP '[0-9.]{16}'");
      while (rows.next()) {
        if (!numbers(rows.getString(1)).equals(numbers(rows.getString(2)))) {
          return Optional.of(rows.getString(1));
        }
      }
      return Optional.empty();
    } catch (SQLException | IOException e) {
      throw session.explain(e);
    }
  }

  private static Set<BigDecimal> numbers(String json) throws IOException {
    Set<BigDecimal> numbers = new HashSet<>();
    try (JsonParser parser = JsonText.FACTORY.createParser(json)) {
      while (parser.nextToken() != null) {
        if (parser.currentToken().isNumeric()) {
          numbers.add(parser.getDecimalValue().stripTrailingZeros());
        }
      }
    }
    return numbers;
  }

  /** Whether a strict session refuses every value that would change, so no test is needed. */
  private static boolean isLosslessConversion(TargetColumn column) {
    boolean isUnicode =
        MySqlTypes.collation(column.type()).filter(name -> name.startsWith("utf8mb4_")).isPresent();
    return MySqlTypes.isText(column.stagedType())
        && MySqlTypes.base(column.type()).equals("longtext")
        && isUnicode;
  }

  @Override
  public boolean replacesNull(TargetColumn column) {
    if (replacingNull == null) {
      replacingNull =
          MySqlCatalog.columns(session, name()).stream()
              .filter(MySqlColumn::replacesNull)
              .map(MySqlColumn::name)
              .collect(toSet());
    }
    return replacingNull.contains(column.name());
  }

  /** Compares text as bytes, because most collations treat 'a', 'A' and 'a ' as equal. */
  private static String same(String left, String right, boolean isText) {
    UnaryOperator<String> exact =
        value -> isText ? "CAST(CONVERT(" + value + " USING utf8mb4) AS BINARY)" : value;
    return "(" + exact.apply(left) + " <=> " + exact.apply(right) + ")";
  }

  @Override
  public String differs(List<TargetColumn> columns) {
    return columns.stream()
        .map(
            column ->
                "NOT "
                    + same(
                        column.targetValue(),
                        column.stagedValue(this),
                        MySqlTypes.isText(column.type())))
        .collect(joining(" OR "));
  }

  /**
   * The target's collation finds the row through the index. The bytes must then match too, unless
   * the source has the same collation and so treats both spellings as one key.
   */
  @Override
  public String sameKey(TargetColumn key) {
    String byIndex = TargetTable.super.sameKey(key);
    return MySqlTypes.isText(key.type()) && key.needsCast() && !matchesLoosely(key)
        ? byIndex + " AND " + same(key.targetValue(), key.stagedValue(this), true)
        : byIndex;
  }

  @Override
  public boolean matchesLoosely(TargetColumn key) {
    Optional<String> collation = MySqlTypes.collation(key.type());
    return collation.isPresent()
        && !collation.get().equals(features().exactCollation())
        && collation.equals(MySqlTypes.collation(key.stagedType()));
  }

  @Override
  public String cast(String value, String type) {
    if (type.equals("json") && !features().isMariaDb()) {
      return "CAST(" + value + " AS JSON)";
    }
    // MySQL compares a number with text as a double, so long numbers could wrongly be equal.
    if (MySqlTypes.bits(type) > 0) {
      return "CAST(" + value + " AS decimal(20,0))";
    }
    if (type.matches("(decimal|float|double)\\b.*")) {
      String number =
          type.startsWith("decimal") ? type.replace(" unsigned", "") : MySqlTypes.base(type);
      return "CAST(" + value + " AS " + number + ")";
    }
    String collation = MySqlTypes.collation(type).orElse("");
    String converted = "CONVERT(" + value + " USING " + collation.replaceFirst("_.*", "") + ")";
    return collation.isEmpty() ? value : converted + MySqlTypes.COLLATE + collation;
  }

  @Override
  public String asSortableNumber(String text) {
    return "(" + text + " + 0e0)";
  }

  /** Grouping by sorting is far quicker than through a temporary table that has gone to disk. */
  @Override
  public String selectManyGroups() {
    return "SELECT SQL_BIG_RESULT";
  }

  /**
   * Uses DELETE, because TRUNCATE would commit. Foreign key checks are off, or the DELETE could
   * cascade into a table that this user cannot even see.
   */
  @Override
  public Optional<ForeignKeyCatalog> foreignKeys() {
    return Optional.of(new MySqlForeignKeys(session, new TableName(database, simpleName())));
  }

  @Override
  public long removeAllRows() {
    ForeignKeyGuard.refuse(
        session, name(), database, new TableName(null, simpleName()), rule -> true);
    long checks = session.number("SELECT @@foreign_key_checks + 0");
    session.execute("SET foreign_key_checks = 0");
    long rows = session.execute("DELETE FROM " + name());
    session.execute("SET foreign_key_checks = " + checks);
    return rows;
  }

  /** An index is usable if it starts with all the keys, or is unique and has only key columns. */
  private Optional<String> usableIndex(List<String> keys) {
    Set<String> wanted = keys.stream().map(key -> key.toLowerCase(Locale.ROOT)).collect(toSet());
    for (TableIndex index : MySqlCatalog.indexes(session, name())) {
      long leading =
          index.columns().stream()
              .takeWhile(column -> wanted.contains(column.toLowerCase(Locale.ROOT)))
              .count();
      if (leading == wanted.size() || (leading == index.columns().size() && index.isUnique())) {
        return Optional.of(index.name());
      }
    }
    return Optional.empty();
  }

  @Override
  public Optional<String> missingIndex(List<String> keys) {
    if (usableIndex(keys).isPresent()) {
      return Optional.empty();
    }
    String table = MySqlDialect.backticks(database, simpleName());
    String columns = keys.stream().map(MySqlDialect::backticks).collect(joining(", "));
    return Optional.of("ALTER TABLE " + table + " ADD INDEX (" + columns + ")");
  }

  @Override
  public Optional<String> findCascade() {
    return ForeignKeyGuard.findCascade(session, database, new TableName(null, simpleName()));
  }

  @Override
  public String within(TargetColumn column, Interval interval) {
    return new MySqlDialect(Map.of(column.name(), column.type()))
        .within(column.staged().named(column.name()), interval);
  }

  @Override
  public String assign(
      String table, Map<String, String> values, String source, String on, String condition) {
    String set = " SET " + TargetColumn.assignments(values, "t.");
    return "UPDATE " + join(source, table) + " ON " + on + set + " WHERE " + condition;
  }

  @Override
  public String delete(List<TargetColumn> keys, String source, String on, String condition) {
    return "DELETE t FROM " + join(source, name()) + " ON " + on + " WHERE " + condition;
  }

  @Override
  public String timestampSql(long micros, String type) {
    return literal(DateTimes.timestamp(micros, ' ', false));
  }

  /** MariaDB may answer NOT EXISTS by copying every key of the target. */
  @Override
  public String unmatched(String sameKey, String key) {
    return " LEFT JOIN " + name() + " t ON " + sameKey + " WHERE t." + key + " IS NULL";
  }
}
