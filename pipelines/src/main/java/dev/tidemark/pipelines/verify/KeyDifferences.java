package dev.tidemark.pipelines.verify;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.SqlTemplate;
import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.batch.ValueFormatter;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.DataType;
import dev.tidemark.core.type.Schema;
import dev.tidemark.core.type.TypeKind;
import dev.tidemark.duck.DuckDbQuery;
import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.sql.WholeSliceQuery;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The keys by which two sides differ, found from their {@link RowChecksumFile}. What outgrows
 * memory spills to disk.
 */
final class KeyDifferences implements AutoCloseable {
  private static final String SQL =
      """
      CREATE TABLE found AS
      SELECT {keys}, key_sum, unit, CASE
        WHEN waits THEN 'waiting' WHEN given > 1 THEN 'repeated' WHEN held = 0 THEN 'missing'
        WHEN given = 0 THEN 'extra' ELSE 'different' END AS kind
      FROM (SELECT {keys}, min(key_sum) AS key_sum, min(unit) FILTER (side = {source}) AS unit,
          bool_or(side = {waiting}) AS waits, count(*) FILTER (side = {source}) AS given,
          count(*) FILTER (side = {target}) AS held, {isEqual} AS is_equal
        FROM sums WHERE key_sum IN (SELECT key_sum FROM sums GROUP BY key_sum
          HAVING count(*) <> 2 OR sum(side) <> {source} + {target} OR min(row_sum) <> max(row_sum))
        GROUP BY {keys})
      WHERE (waits OR given <> 1 OR held = 0 OR NOT is_equal) AND (waits OR given > 0 OR {})\
      """;

  private final Comparison pair;
  private final DuckDbSession duck;
  private final String keys;

  KeyDifferences(Comparison pair, List<Path> files, int threads, Path spill) {
    this.pair = pair;
    keys = IntStream.range(0, pair.keys().size()).mapToObj(i -> "k" + i).collect(joining(", "));
    duck = DuckDbSession.inMemory(threads, spill);
    SqlTemplate sql =
        new SqlTemplate(
            Map.of(
                "keys",
                keys,
                "source",
                "" + RowChecksumFile.SOURCE,
                "target",
                "" + RowChecksumFile.TARGET,
                "waiting",
                "" + RowChecksumFile.WAITING));
    String isEqual =
        sql.of(
            pair.appends()
                ? "list_contains(list(row_sum) FILTER (side = {target}), min(row_sum) FILTER (side"
                    + " = {source}))"
                : "count(*) = 2 AND min(row_sum) = max(row_sum)");
    try {
      duck.execute(
          "CREATE VIEW sums AS "
              + WholeSliceQuery.over(RowChecksumFile.schemaOf(pair), files, List.of()));
      duck.execute(sql.with("isEqual", isEqual).of(SQL, !pair.keepsDeleted()));
    } catch (SQLException e) {
      duck.close();
      throw failed(e);
    }
  }

  private static TidemarkException failed(Exception e) {
    return new TidemarkException(
            ErrorCode.READ_FAILED,
            "the checksums could not be compared: " + DuckDbSession.reason(e),
            null,
            "check the free space under .tidemark, then try again")
        .because(e);
  }

  private List<List<String>> ask(String query) {
    try {
      return duck.rows(query);
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** How many of the source's rows were summed, less those that wait. */
  long compared() {
    return Long.parseLong(
        ask("SELECT (SELECT count(*) FROM sums WHERE side = "
                + RowChecksumFile.SOURCE
                + ") - count(unit) FROM found WHERE kind = 'waiting'")
            .get(0)
            .get(0));
  }

  /** The keys of one kind, with the first few spelled out. */
  VerifyResult.Keys keys(String kind, int shown) {
    List<List<String>> first = new ArrayList<>();
    read(
        kind,
        " ORDER BY " + keys + " LIMIT " + shown,
        batch -> {
          for (int row = 0; row < batch.rows(); row++) {
            int at = row;
            first.add(
                IntStream.range(0, pair.keys().size())
                    .mapToObj(batch::vector)
                    .map(vector -> vector.isNull(at) ? "NULL" : ValueFormatter.of(vector, at))
                    .toList());
          }
        });
    return new VerifyResult.Keys(
        Long.parseLong(ask("SELECT count(*) FROM found WHERE kind = '" + kind + "'").get(0).get(0)),
        first);
  }

  /** Streams the keys that only the target has. */
  void readExtra(Consumer<Batch> consumer) {
    read("extra", "", consumer);
  }

  private void read(String kind, String order, Consumer<Batch> consumer) {
    read(
        "SELECT " + keys + " FROM found WHERE kind = '" + kind + "'" + order, pair.key(), consumer);
  }

  private void read(String query, Schema wanted, Consumer<Batch> consumer) {
    try (BatchReader reader =
        duck.read(new DuckDbQuery(query, duck.describe(query), wanted), KeyDifferences::failed)) {
      reader.forEach(consumer);
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** The checksums of the keys of a unit whose rows the target lacks or has otherwise, in order. */
  long[] toMend(int unit) {
    LongStream.Builder sums = LongStream.builder();
    read(
        "SELECT key_sum FROM found WHERE kind IN ('missing', 'different') AND unit = "
            + unit
            + " ORDER BY 1",
        Schema.of(Column.of("key_sum", DataType.of(TypeKind.BIGINT))),
        batch ->
            IntStream.range(0, batch.rows()).mapToLong(batch.vector(0)::getLong).forEach(sums));
    return sums.build().toArray();
  }

  @Override
  public void close() {
    duck.close();
  }
}
