package dev.tidemark.pipelines.verify;

import static java.util.stream.Collectors.joining;

import dev.tidemark.duck.DuckDbQuery;
import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.sql.WholeSliceQuery;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The keys by which two sides differ, found from their {@link RowChecksumFile}. What outgrows
 * memory spills to disk.
 */
final class KeyDifferences implements AutoCloseable {
  /** The comparison, given the key's columns, a test of equality, and whether extra rows count. */
  private static String sql(String keys, String isEqual, boolean countsExtra) {
    return String.format(
        Locale.ROOT,
        """
        CREATE TABLE found AS
        SELECT %1$s, key_sum, unit,
          CASE WHEN waits THEN 'waiting' WHEN given > 1 THEN 'repeated' WHEN held = 0 THEN 'missing'
            WHEN given = 0 THEN 'extra' ELSE 'different' END AS kind
        FROM (SELECT %1$s, min(key_sum) AS key_sum, min(unit) FILTER (side = %2$d) AS unit,
            bool_or(side = %4$d) AS waits, count(*) FILTER (side = %2$d) AS given,
            count(*) FILTER (side = %3$d) AS held, %5$s AS is_equal
          FROM sums WHERE key_sum IN (SELECT key_sum FROM sums GROUP BY key_sum
            HAVING count(*) <> 2 OR sum(side) <> %2$d + %3$d OR min(row_sum) <> max(row_sum))
          GROUP BY %1$s)
        WHERE (waits OR given <> 1 OR held = 0 OR NOT is_equal) AND (waits OR given > 0 OR %6$s)\
        """,
        keys,
        RowChecksumFile.SOURCE,
        RowChecksumFile.TARGET,
        RowChecksumFile.WAITING,
        isEqual,
        countsExtra);
  }

  private final Comparison comparison;
  private final DuckDbSession duck;
  private final String keys;

  KeyDifferences(Comparison comparison, List<Path> files, int threads, Path spill) {
    this.comparison = comparison;
    keys =
        IntStream.range(0, comparison.keys().size()).mapToObj(i -> "k" + i).collect(joining(", "));
    duck = DuckDbSession.inMemory(threads, spill);
    String isEqual =
        comparison.appends()
            ? "list_contains(list(row_sum) FILTER (side = "
                + RowChecksumFile.TARGET
                + "), min(row_sum) FILTER (side = "
                + RowChecksumFile.SOURCE
                + "))"
            : "count(*) = 2 AND min(row_sum) = max(row_sum)";
    try {
      duck.execute(
          "CREATE VIEW sums AS "
              + WholeSliceQuery.over(RowChecksumFile.schemaOf(comparison), files, List.of()));
      duck.execute(sql(keys, isEqual, !comparison.keepsDeleted()));
    } catch (SQLException e) {
      duck.close();
      throw failed(e);
    }
  }

  private static TidemarkException failed(Exception e) {
    return new TidemarkException(
            ErrorCode.READ_FAILED,
            "the checksums could not be compared: " + DuckDbSession.reason(e),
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
                IntStream.range(0, comparison.keys().size())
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
        "SELECT " + keys + " FROM found WHERE kind = '" + kind + "'" + order,
        comparison.key(),
        consumer);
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
