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
 * Divides a read into ranges of a key. The ranges cover every value, whatever their edges are, so a
 * poor estimate costs balance and never a row.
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

  private static final long FEWEST_ROWS = 100_000;
  private static final long MOST_ROWS = 5_000_000;

  private KeyRangeSplitter() {}

  public static Optional<String> column(ReadSpec read, Schema columns, List<String> primaryKey) {
    Options options = read.options();
    return options
        .find(COLUMN)
        .map(name -> columns.require(name, read.key().toString(), options.placeOf(COLUMN)).name())
        .or(() -> primaryKey.stream().findFirst());
  }

  /** How many splits to make. {@code hasKey} is asked only if several are wanted. */
  public static int count(ReadSpec read, long rows, int workers, int most, BooleanSupplier hasKey) {
    long even = Math.min(rows / FEWEST_ROWS, workers * (1 + rows / (MOST_ROWS * workers)));
    int wanted = (int) Math.min(most, read.options().find(COUNT).map(Long::valueOf).orElse(even));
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

  /** Whether the read has either option. An embedded database is read in one split otherwise. */
  public static boolean isAskedFor(ReadSpec read) {
    return read.options().has(COLUMN) || read.options().has(COUNT);
  }

  /**
   * Divides rows evenly, by sorting their keys.
   *
   * @param from the query's FROM and WHERE
   * @param literal SQL that spells a value as a literal
   */
  public static Source.Splits bySorting(
      ReadSpec read,
      Source.Description table,
      JdbcSession session,
      String from,
      UnaryOperator<String> literal,
      int workers,
      int most) {
    long rows = session.number("SELECT count(*)" + from);
    Optional<String> key =
        column(read, table.columns(), table.primaryKey()).map(Identifiers::quote);
    int count = count(read, rows, workers, most, key::isPresent);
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
   * The condition of each split, given rising literals. NULL goes with the lowest values, because
   * MySQL takes 0000-00-00 for both.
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
