package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.Cascades;
import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.connectors.jdbc.Stage;
import dev.tidemark.connectors.jdbc.Table;
import dev.tidemark.connectors.jdbc.TableName;
import dev.tidemark.connectors.jdbc.TargetColumn;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.type.Kind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A MySQL table as a target. MySQL has no cast to a column's type, so values are converted by
 * storing them.
 */
final class MySqlTable extends MySqlDefinition implements Table {
  private static final String FIT = "tidemark_fit";

  private @Nullable Set<String> replacingNull;

  MySqlTable(Session session, String database, String table) {
    super(session, database, table);
  }

  /**
   * Stores each value as the target would, and then as it was staged again. A temporary table does
   * not end the transaction.
   */
  @Override
  public Optional<String> findMisfit(String stage, TargetColumn column) {
    if (isHarmless(column)) {
      return Optional.empty();
    }
    String fit = sibling(FIT);
    session.execute("DROP TEMPORARY TABLE IF EXISTS " + fit);
    session.execute(
        "CREATE TEMPORARY TABLE "
            + fit
            + " (n bigint PRIMARY KEY, staged "
            + column.stagedType()
            + ", held "
            + column.type()
            + ", back "
            + column.stagedType()
            + ") ENGINE = InnoDB");
    session.execute(
        "INSERT INTO "
            + fit
            + " (n, staged, held) SELECT "
            + Stage.TAG
            + ", "
            + column.stagedQuoted()
            + ", "
            + column.stagedQuoted()
            + " FROM "
            + stage
            + " WHERE "
            + column.stagedQuoted()
            + " IS NOT NULL");
    if (column.staged().kind() == Kind.JSON && column.type().equals("json")) {
      // It is the same document in another layout, unless a number has lost digits.
      return session.first(
          limitOne(
              "SELECT staged FROM "
                  + fit
                  + " WHERE staged REGEXP '[:,[][[:space:]]*-?[0-9.]{17}' AND NOT"
                  + " JSON_CONTAINS(held, staged)"));
    }
    session.execute("UPDATE " + fit + " SET back = held");
    // Zeros at the end of a fraction make no difference to a number that is staged as text.
    UnaryOperator<String> form =
        value ->
            column.staged().kind().family() == Kind.DECIMAL
                    && MySqlTypes.isText(column.stagedType())
                ? "IF(INSTR("
                    + value
                    + ", '.'), TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM "
                    + value
                    + ")), "
                    + value
                    + ")"
                : value;
    return session.first(
        limitOne(
            "SELECT CAST(staged AS CHAR) FROM "
                + fit
                + " WHERE NOT "
                + same(
                    form.apply("staged"),
                    form.apply("back"),
                    MySqlTypes.isText(column.stagedType()))));
  }

  /**
   * Whether the types differ only in ways that a strict session would refuse a value over, which
   * saves copying the column.
   */
  private static boolean isHarmless(TargetColumn column) {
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
          MySqlColumn.ofTable(session, name()).stream()
              .filter(MySqlColumn::replacesNull)
              .map(MySqlColumn::name)
              .collect(Collectors.toSet());
    }
    return replacingNull.contains(column.name());
  }

  /** Text is compared as bytes, since most collations take 'a', 'A' and 'a ' for one. */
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
                    + same(column.held(), column.offered(this), MySqlTypes.isText(column.type())))
        .collect(joining(" OR "));
  }

  /**
   * The target's collation finds the row. Only a source that has that collation too can mean the
   * same row by another spelling.
   */
  @Override
  public String sameKey(TargetColumn key) {
    String byIndex = Table.super.sameKey(key);
    return MySqlTypes.isText(key.type()) && key.needsCast() && !isLoose(key)
        ? byIndex + " AND " + same(key.held(), key.offered(this), true)
        : byIndex;
  }

  @Override
  public boolean isLoose(TargetColumn key) {
    Optional<String> collation = MySqlTypes.collation(key.type());
    return collation.isPresent()
        && !collation.get().equals(flavour().exactCollation())
        && collation.equals(MySqlTypes.collation(key.stagedType()));
  }

  @Override
  public String cast(String value, String type) {
    if (type.equals("json") && !flavour().isMariaDb()) {
      return "CAST(" + value + " AS JSON)";
    }
    return MySqlTypes.collation(type)
        .map(
            collation ->
                "CONVERT("
                    + value
                    + " USING "
                    + collation.replaceFirst("_.*", "")
                    + ")"
                    + MySqlTypes.COLLATE
                    + collation)
        .orElse(value);
  }

  @Override
  public String approximate(String text) {
    return "(" + text + " + 0e0)";
  }

  /** Grouping by sorting is far quicker than through a temporary table that has gone to disk. */
  @Override
  public String limitOne(String query) {
    return Table.super.limitOne(
        query.endsWith("HAVING count(*) > 1")
            ? query.replaceFirst("^SELECT ", "SELECT SQL_BIG_RESULT ")
            : query);
  }

  /** TRUNCATE would commit. */
  @Override
  public long empty() {
    return Cascades.empty(session, name(), database, new TableName(null, simpleName()));
  }

  @Override
  public String within(TargetColumn column, Interval interval) {
    return new MySqlDialect(Map.of(column.name(), column.type()))
        .within(column.staged().named(column.name()), interval);
  }

  @Override
  public String update(String stage, List<TargetColumn> values, String sameKey, String condition) {
    return "UPDATE "
        + stage
        + " s JOIN "
        + name()
        + " t ON "
        + sameKey
        + " SET "
        + TargetColumn.assignments(this, values, "t.")
        + " WHERE "
        + condition;
  }

  /** MariaDB may answer NOT EXISTS by copying every key of the target. */
  @Override
  public String unmatched(String sameKey, String key) {
    return " LEFT JOIN " + name() + " t ON " + sameKey + " WHERE t." + key + " IS NULL";
  }
}
