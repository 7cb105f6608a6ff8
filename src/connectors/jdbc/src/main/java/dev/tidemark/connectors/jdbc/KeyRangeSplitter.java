package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.Source;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/**
 * Divides a read into ranges of a key. The ranges always cover every value, so a poor estimate
 * makes the splits uneven but never loses a row.
 */
public final class KeyRangeSplitter {
  public static final Option<String> COLUMN =
      Option.of(
          "partition_column",
          OptionType.NAME,
          "The column to split on, whose values must not change during a run. The first column of"
              + " the primary key if absent.");
  public static final Option<Integer> COUNT =
      Option.of(
          "partitions",
          OptionType.number(1, 1024),
          "How many splits to read in. Chosen from the number of rows and cores if absent.");

  private static final long MIN_SPLIT_ROWS = 100_000;
  private static final long MAX_SPLIT_ROWS = 5_000_000;

  private KeyRangeSplitter() {}

  public static Optional<String> column(ReadSpec read, Schema columns, List<String> primaryKey) {
    Options options = read.options();
    return options
        .find(COLUMN)
        .map(name -> columns.require(name, read.key().toString(), options.placeOf(COLUMN)).name())
        .or(() -> primaryKey.stream().findFirst());
  }

  /** Returns the number of splits. {@code hasKey} is called only if several splits are wanted. */
  public static int count(
      ReadSpec read, long rows, int workers, int maxSplits, BooleanSupplier hasKey) {
    long even = Math.min(rows / MIN_SPLIT_ROWS, workers * (1 + rows / (MAX_SPLIT_ROWS * workers)));
    int wanted =
        (int) Math.min(maxSplits, read.options().find(COUNT).map(Long::valueOf).orElse(even));
    if (wanted < 2 || hasKey.getAsBoolean()) {
      return Math.max(1, wanted);
    }
    if (read.options().has(COUNT)) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          read.key() + " has no primary key to make partitions from",
          read.options().placeOf(COUNT),
          "add 'partition_column'");
    }
    return 1;
  }

  /** Whether the read sets a partition option. If not, an embedded database uses one split. */
  public static boolean isConfigured(ReadSpec read) {
    return read.options().has(COLUMN) || read.options().has(COUNT);
  }

  /**
   * Divides rows evenly, by sorting their keys.
   *
   * @param from the query's FROM and WHERE
   * @param literal builds the SQL expression that turns a value into a literal
   */
  public static Source.Splits bySorting(
      ReadSpec read,
      Source.Description table,
      JdbcSession session,
      String from,
      UnaryOperator<String> literal,
      int workers,
      int maxSplits) {
    long rows = session.number("SELECT count(*)" + from);
    Optional<String> key =
        column(read, table.columns(), table.primaryKey()).map(Identifiers::quote);
    int count = count(read, rows, workers, maxSplits, key::isPresent);
    if (count == 1) {
      return Source.Splits.whole(rows);
    }
    String column = key.orElseThrow();
    SqlTemplate sql = SqlTemplate.PLAIN.with("key", column).with("from", from);
    List<String> edges =
        session.column(
            sql.of(
                "SELECT {} FROM (SELECT {key} AS k, row_number() OVER (ORDER BY {key}) AS n FROM"
                    + " (SELECT {key}{from}) WHERE {key} IS NOT NULL) WHERE n % {} = 0 ORDER BY n",
                literal.apply("k"), rows / count + 1));
    return new Source.Splits(between(column, edges.stream().distinct().toList(), true), rows);
  }

  /**
   * Returns the condition of each split, given the boundaries as ascending literals. NULL belongs
   * to the lowest split, because MySQL treats 0000-00-00 both as NULL and as the lowest date.
   */
  public static List<String> between(String column, List<String> edges, boolean nullable) {
    List<String> splits = new ArrayList<>();
    String orNull = nullable ? " OR " + column + " IS NULL" : "";
    String above = "";
    for (String edge : edges) {
      String upTo = column + " <= " + edge;
      splits.add(above.isEmpty() ? upTo + orNull : above + " AND " + upTo);
      above = column + " > " + edge;
    }
    splits.add(above);
    return splits;
  }
}
