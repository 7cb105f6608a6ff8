package dev.tidemark.connectors.jdbc;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.TypeKind;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Gives a numeric key that is stored as text one spelling, so that {@code 1.0} and {@code 1.00} are
 * one row. The stage and the target both take the spelling of the row that wins, and the merge then
 * matches keys by plain equality.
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

  /** Returns how many rows it removed because the target held their key in two spellings. */
  long unify() {
    if (keys.stream().noneMatch(key -> isStagedAsText(key) || isHeldAsText(key))) {
      return 0;
    }
    keys.forEach(transfer::requireFit);
    keys.stream().filter(key -> isStagedAsText(key) || isHeldAsText(key)).forEach(this::unifyStage);
    return keys.stream().anyMatch(NumericKeyNormalizer::isHeldAsText) && mayDiffer()
        ? unifyTarget()
        : 0;
  }

  private static boolean isStagedAsText(TargetColumn key) {
    return key.staged().kind().family() == TypeKind.DECIMAL
        && TargetColumn.isText(key.stagedType());
  }

  private static boolean isHeldAsText(TargetColumn key) {
    return TargetColumn.isText(key.type())
        && (isStagedAsText(key) || key.staged().kind() == TypeKind.NUMERIC);
  }

  /** A number's text with a point, and with no zero at its end: 1.50 is 1.5, and 10 is "10.". */
  private static String canonical(String text) {
    return trimEnd(
        SqlTemplate.PLAIN.of(
            "CASE WHEN {} LIKE '%.%' THEN {} ELSE CONCAT({}, '.') END", text, text, text),
        '0');
  }

  /** Every database can trim spaces, and the text of a number has none of its own. */
  private static String trimEnd(String text, char end) {
    return SqlTemplate.PLAIN.of(
        "REPLACE(RTRIM(REPLACE({}, '{}', ' ')), ' ', '{}')", text, end, end);
  }

  private String each(IntFunction<String> part, String separator) {
    return IntStream.range(0, keys.size()).mapToObj(part).collect(joining(separator));
  }

  private void unifyStage(TargetColumn key) {
    String groups =
        keys.stream()
            .map(
                other ->
                    isStagedAsText(other)
                        ? canonical(other.stagedQuoted())
                        : table.exact(other.stagedQuoted(), other.stagedType()))
            .collect(joining(", "));
    String value = "s." + key.stagedQuoted();
    SqlTemplate sql =
        transfer
            .sql()
            .with("key", key.stagedQuoted())
            .with("text", isStagedAsText(key) ? value : key.offered(table))
            .with("groups", groups);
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
            transfer.stagedKeys().bestFirst());
    session.execute(
        table.assign(
            transfer.staged,
            Map.of(key.stagedQuoted(), value),
            winners,
            sql.of("t.{tag} = s.{tag}"),
            StageTransfer.ALWAYS));
  }

  private boolean exists(String from) {
    return session.first(table.limitOne("SELECT 1 AS found FROM " + from)).isPresent();
  }

  /** Whether the target may spell a staged key in another way. */
  private boolean mayDiffer() {
    return exists(
        byIndex()
            .map(join -> join + " AND " + table.differs(List.of(lastKey())))
            .orElse(table.name()));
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
    if (!keys.stream().filter(NumericKeyNormalizer::isHeldAsText).toList().equals(List.of(last))) {
      return Optional.empty();
    }
    String number = canonical(last.offered(table));
    String range =
        SqlTemplate.PLAIN
            .with("held", last.held())
            .of(
                "{held} >= {} AND {held} < CONCAT({}, '1') AND {} = {}",
                trimEnd(number, '.'),
                number,
                canonical(last.held()),
                number);
    String on = each(i -> keys.get(i).equals(last) ? range : table.sameKey(keys.get(i)), " AND ");
    return table
        .rules()
        .rangeJoin(transfer.load.key().names())
        .map(join -> transfer.sql().of("{stage} s {} {target} t ON {} WHERE 1 = 1", join, on));
  }

  /** The target's rows that may have a staged key, found in one pass over it. */
  private String byScan() {
    // MariaDB looks up only short values in the result of a subquery.
    UnaryOperator<String> brief = text -> "SUBSTRING(" + canonical(text) + ", 1, 100)";
    return keys.stream()
        .filter(NumericKeyNormalizer::isHeldAsText)
        .map(
            key ->
                transfer
                    .sql()
                    .of(
                        "{} IN (SELECT {} FROM {stage} s)",
                        brief.apply(key.held()),
                        brief.apply(key.offered(table))))
        .collect(joining(" AND ", table.name() + " t WHERE ", ""));
  }

  private long unifyTarget() {
    List<Integer> numbers =
        IntStream.range(0, keys.size()).filter(i -> isHeldAsText(keys.get(i))).boxed().toList();
    SqlTemplate sql = spellings(numbers);
    if (!exists(sql.of("{spellings} x WHERE {respelled}"))) {
      return 0;
    }
    // Earlier versions of Tidemark made a row for each spelling. A history keeps all its versions.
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
                transfer.sameGoneKey(),
                StageTransfer.ALWAYS);
    Map<String, String> values = new LinkedHashMap<>();
    numbers.forEach(i -> values.put(keys.get(i).quoted(), "s.tidemark_new" + i));
    transfer.writes.mark(
        values,
        sql.of(
            "(SELECT {named}, {} FROM {spellings} x WHERE {respelled})",
            numbers.stream().map(i -> "tidemark_new" + i).collect(joining(", "))),
        transfer.sameGoneKey(),
        StageTransfer.ALWAYS);
    return removed;
  }

  /** Defines {@code spellings}: each key of the target that is staged, with its staged spelling. */
  private SqlTemplate spellings(List<Integer> numbers) {
    SqlTemplate sql =
        transfer
            .sql()
            .with(
                "groups",
                each(
                    i ->
                        numbers.contains(i)
                            ? canonical("k" + i)
                            : table.exact("k" + i, keys.get(i).type()),
                    ", "))
            .with("named", each(i -> "k" + i + " AS " + keys.get(i).quoted(), ", "))
            .with(
                "respelled",
                numbers.stream()
                    .map(i -> "k" + i + " <> tidemark_new" + i)
                    .collect(joining(" OR ")));
    return sql.with(
        "spellings",
        sql.of(
            """
            (SELECT * FROM (SELECT u.*, {} FROM (
              SELECT DISTINCT {}, 0 AS is_staged FROM {} UNION ALL SELECT {}, 1 FROM {stage} s
            ) u) w WHERE is_staged = 0 AND tidemark_new{} IS NOT NULL)\
            """,
            numbers.stream()
                .map(
                    i ->
                        sql.of(
                            "max(CASE WHEN is_staged = 1 THEN k{} END) OVER (PARTITION BY {groups})"
                                + " AS tidemark_new{}",
                            i,
                            i))
                .collect(joining(", ")),
            each(i -> keys.get(i).held() + " AS k" + i, ", "),
            byIndex().orElseGet(this::byScan),
            each(i -> keys.get(i).offered(table), ", "),
            numbers.get(0)));
  }
}
