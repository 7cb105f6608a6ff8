package dev.tidemark.connectors.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.TypeKind;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Normalizes a numeric key that is stored as text, so that {@code 1.0} and {@code 1.00} identify
 * one row. The stage and the target both get the spelling of the winning row. The merge can then
 * match keys by plain equality.
 */
final class NumericKeyNormalizer {
  private final StageTransfer transfer;
  private final JdbcSession session;
  private final TargetTable table;
  private final List<TargetColumn> keys;

  NumericKeyNormalizer(StageTransfer transfer) {
    this.transfer = transfer;
    session = transfer.session;
    table = transfer.table;
    keys = transfer.keys;
  }

  /** Returns the number of target rows that were removed as a second spelling of a key. */
  long normalize() {
    if (keys.stream().noneMatch(key -> isStagedAsText(key) || isTextInTarget(key))) {
      return 0;
    }
    keys.forEach(transfer::requireFit);
    keys.stream()
        .filter(key -> isStagedAsText(key) || isTextInTarget(key))
        .forEach(this::normalizeStage);
    return keys.stream().anyMatch(NumericKeyNormalizer::isTextInTarget) && mayDiffer()
        ? normalizeTarget()
        : 0;
  }

  private static boolean isStagedAsText(TargetColumn key) {
    return key.staged().kind().family() == TypeKind.DECIMAL
        && TargetColumn.isText(key.stagedType());
  }

  private static boolean isTextInTarget(TargetColumn key) {
    return TargetColumn.isText(key.type())
        && (isStagedAsText(key) || key.staged().kind() == TypeKind.NUMERIC);
  }

  /** Returns SQL for the number with a point and no trailing zeros: 1.50 is "1.5", 10 is "10.". */
  private static String canonical(String text) {
    return trimEnd(
        Strings.format(
            "CASE WHEN %s LIKE '%%.%%' THEN %s ELSE CONCAT(%s, '.') END", text, text, text),
        '0');
  }

  /** Trims by way of spaces, which every database can trim and which no number contains. */
  private static String trimEnd(String text, char end) {
    return Strings.format("REPLACE(RTRIM(REPLACE(%s, '%s', ' ')), ' ', '%s')", text, end, end);
  }

  private String joinOverKeys(IntFunction<String> part, String separator) {
    return IntStream.range(0, keys.size()).mapToObj(part).collect(joining(separator));
  }

  private void normalizeStage(TargetColumn key) {
    String groups = Strings.list(keys, this::stageGroup);
    String text = isStagedAsText(key) ? "s." + key.stagedQuoted() : key.stagedValue(table);
    SqlTemplate sql =
        transfer.sql().with("key", key.stagedQuoted()).with("text", text).with("groups", groups);
    if (!exists(
        sql.of(
            "{stage} s WHERE {key} IS NOT NULL GROUP BY {groups} HAVING min({text}) <>"
                + " max({text})"))) {
      return;
    }
    String winners =
        sql.of(
            "(SELECT {tag}, first_value({key}) OVER (PARTITION BY {groups} ORDER BY {}) AS {key}"
                + " FROM {stage} WHERE {key} IS NOT NULL)",
            transfer.deduplicator().winnerFirst());
    transfer.updateStage(key, winners);
  }

  private String stageGroup(TargetColumn key) {
    String value = key.stagedQuoted();
    return isStagedAsText(key) ? canonical(value) : table.exact(value, key.stagedType());
  }

  private boolean exists(String from) {
    return session.hasRows(table.limitOne("SELECT 1 AS found FROM " + from));
  }

  /** Whether the target may spell a staged key in another way. */
  private boolean mayDiffer() {
    Optional<String> differing =
        byIndex().map(join -> join + " AND " + table.differs(List.of(lastKey())));
    return exists(differing.orElse(table.name()));
  }

  private TargetColumn lastKey() {
    List<Column> order = transfer.load.key().columns();
    return keys.stream()
        .max(Comparator.comparing(key -> order.indexOf(key.staged())))
        .orElseThrow();
  }

  /**
   * A join that finds every spelling of the staged keys through the target's index. The spellings
   * of 1.5 sort from "1.5" to below "1.51", and those of 10 from "10" to below "10.1".
   */
  private Optional<String> byIndex() {
    TargetColumn last = lastKey();
    if (!keys.stream()
        .filter(NumericKeyNormalizer::isTextInTarget)
        .toList()
        .equals(List.of(last))) {
      return Optional.empty();
    }
    String number = canonical(last.stagedValue(table));
    SqlTemplate sql = transfer.sql().with("held", last.targetValue()).with("number", number);
    String range =
        sql.of(
            "{held} >= {} AND {held} < CONCAT({number}, '1') AND {} = {number}",
            trimEnd(number, '.'),
            canonical(last.targetValue()));
    String on =
        joinOverKeys(i -> keys.get(i).equals(last) ? range : table.sameKey(keys.get(i)), " AND ");
    return table
        .constraints()
        .rangeJoin(transfer.load.key().names())
        .map(join -> sql.of("{stage} s {} {target} t ON {} WHERE 1 = 1", join, on));
  }

  /** Selects the target rows that may have a staged key, with one scan of the target. */
  private String byScan() {
    // MariaDB looks up only short values in the result of a subquery.
    UnaryOperator<String> shorten = text -> "SUBSTRING(" + canonical(text) + ", 1, 100)";
    StringJoiner rows = new StringJoiner(" AND ", table.name() + " t WHERE ", "");
    for (TargetColumn key : keys) {
      if (isTextInTarget(key)) {
        String staged =
            "SELECT " + shorten.apply(key.stagedValue(table)) + " FROM " + transfer.staged + " s";
        rows.add(shorten.apply(key.targetValue()) + " IN (" + staged + ")");
      }
    }
    return rows.toString();
  }

  private long normalizeTarget() {
    List<Integer> numbers =
        IntStream.range(0, keys.size()).filter(i -> isTextInTarget(keys.get(i))).boxed().toList();
    SqlTemplate sql = spellings(numbers);
    if (!exists(sql.of("{spellings} x WHERE {respelled}"))) {
      return 0;
    }
    // A target may hold one row for each spelling. A history table keeps all of its versions.
    long removed =
        transfer.load.keepsHistory()
            ? 0
            : transfer.writes.delete(
                keys,
                sql.of(
                    """
                    (SELECT {named} FROM (SELECT x.*, row_number() OVER (PARTITION BY {groups}
                      ORDER BY CASE WHEN {respelled} THEN 1 ELSE 0 END) AS tidemark_rank FROM {spellings} x) y
                    WHERE tidemark_rank > 1 AND ({respelled}))\
                    """),
                transfer.sameMissingKey(),
                StageTransfer.ALWAYS);
    Map<String, String> values = new LinkedHashMap<>();
    numbers.forEach(i -> values.put(keys.get(i).quoted(), "s.tidemark_new" + i));
    transfer.writes.assign(
        values,
        sql.of(
            "(SELECT {named}, {} FROM {spellings} x WHERE {respelled})",
            Strings.list(numbers, i -> "tidemark_new" + i)),
        transfer.sameMissingKey(),
        StageTransfer.ALWAYS);
    return removed;
  }

  /** Defines {@code spellings}: each key of the target that is staged, with its staged spelling. */
  private SqlTemplate spellings(List<Integer> numbers) {
    IntFunction<String> group =
        i -> numbers.contains(i) ? canonical("k" + i) : table.exact("k" + i, keys.get(i).type());
    SqlTemplate sql =
        transfer
            .sql()
            .with("groups", joinOverKeys(group, ", "))
            .with("named", joinOverKeys(i -> "k" + i + " AS " + keys.get(i).quoted(), ", "))
            .with(
                "respelled", Strings.join(" OR ", numbers, i -> "k" + i + " <> tidemark_new" + i));
    String stagedText =
        "max(CASE WHEN is_staged = 1 THEN k{} END) OVER (PARTITION BY {groups}) AS tidemark_new{}";
    return sql.with(
        "spellings",
        sql.of(
            """
            (SELECT * FROM (SELECT u.*, {} FROM (
              SELECT DISTINCT {}, 0 AS is_staged FROM {} UNION ALL SELECT {}, 1 FROM {stage} s
            ) u) w WHERE is_staged = 0 AND tidemark_new{} IS NOT NULL)\
            """,
            Strings.list(numbers, i -> sql.of(stagedText, i, i)),
            joinOverKeys(i -> keys.get(i).targetValue() + " AS k" + i, ", "),
            byIndex().orElseGet(this::byScan),
            joinOverKeys(i -> keys.get(i).stagedValue(table), ", "),
            numbers.get(0)));
  }
}
