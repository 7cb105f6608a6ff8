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
 * Finds the keys whose rows differ between a source and a target, by running DuckDB over their
 * {@link RowChecksumFile}s. DuckDB spills to disk if they do not fit in memory.
 */
final class KeyDifferences implements AutoCloseable {
  /** Builds the SQL from the key columns, an equality test, and whether extra rows count. */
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
    // A target that appends is equal if any of its versions of a key matches the source.
    String isEqual =
        comparison.appends()
            ? "list_contains(list(row_sum) FILTER (side = "
                + RowChecksumFile.TARGET
                + "), min(row_sum) FILTER (side = "
                + RowChecksumFile.SOURCE
                + "))"
            : "count(*) = 2 AND min(row_sum) = max(row_sum)";
    try {
      Schema schema = RowChecksumFile.schemaOf(comparison);
      duck.execute("CREATE VIEW sums AS " + WholeSliceQuery.over(schema, files, List.of()));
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

  private long count(String query) {
    try {
      return Long.parseLong(duck.rows(query).get(0).get(0));
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** How many source rows are in the checksum files, without those that wait for a later run. */
  long compared() {
    return count(
        "SELECT (SELECT count(*) FROM sums WHERE side = "
            + RowChecksumFile.SOURCE
            + ") - count(unit) FROM found WHERE kind = 'waiting'");
  }

  /** Counts the keys with one kind of difference, and returns the values of the first few. */
  VerifyResult.Keys keys(String kind, int shown) {
    List<List<String>> first = new ArrayList<>();
    read(kind, " ORDER BY " + keys + " LIMIT " + shown, batch -> addAsText(batch, first));
    long count = count("SELECT count(*) FROM found WHERE kind = '" + kind + "'");
    return new VerifyResult.Keys(count, first);
  }

  private static void addAsText(Batch batch, List<List<String>> rows) {
    for (int row = 0; row < batch.rows(); row++) {
      List<String> values = new ArrayList<>();
      for (int i = 0; i < batch.schema().size(); i++) {
        values.add(batch.vector(i).isNull(row) ? "NULL" : ValueFormatter.of(batch.vector(i), row));
      }
      rows.add(values);
    }
  }

  /** Streams the keys that only the target has. */
  void readExtra(Consumer<Batch> consumer) {
    read("extra", "", consumer);
  }

  private void read(String kind, String order, Consumer<Batch> consumer) {
    String query = "SELECT " + keys + " FROM found WHERE kind = '" + kind + "'" + order;
    read(query, comparison.key(), consumer);
  }

  private void read(String query, Schema wanted, Consumer<Batch> consumer) {
    try (BatchReader reader =
        duck.read(new DuckDbQuery(query, duck.describe(query), wanted), KeyDifferences::failed)) {
      reader.forEach(consumer);
    } catch (SQLException e) {
      throw failed(e);
    }
  }

  /** The sorted key checksums of one split's rows that are missing or different in the target. */
  long[] toRepair(int split) {
    LongStream.Builder sums = LongStream.builder();
    read(
        "SELECT key_sum FROM found WHERE kind IN ('missing', 'different') AND unit = "
            + split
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
