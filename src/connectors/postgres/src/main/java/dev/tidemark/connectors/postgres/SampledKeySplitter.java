package dev.tidemark.connectors.postgres;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.KeyRangeSplitter;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Identifiers;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the edges of a read's {@link KeyRangeSplitter} in a sample of its rows. */
record SampledKeySplitter(ReadSpec read, JdbcSession session, String relation, ScanRequest scan) {
  private static final double SAMPLE_ROWS = 20_000;
  private static final int FEWEST_WEIGHED = 200;
  private static final int ORDINARY_BYTES = 500;
  private static final Pattern ROWS = Pattern.compile("rows=(\\d{1,18})");

  /** The column to split on, and whether it is of a table's primary key. */
  record Key(String column, boolean primary) {}

  Source.Splits divide(int workers, int most, Supplier<Optional<Key>> findKey) {
    long rows = estimate(DatabaseReadSupport.from(relation, scan, PostgresTypes::literal));
    int parts =
        KeyRangeSplitter.count(read, weight(rows), workers, most, () -> findKey.get().isPresent());
    if (parts < 2) {
      return Source.Splits.whole(rows);
    }
    Key key = findKey.get().orElseThrow();
    String column = Identifiers.quote(key.column());
    List<String> edges = edges(column, key.primary(), parts, rows);
    return new Source.Splits(KeyRangeSplitter.between(column, edges, !key.primary()), rows);
  }

  /** As how many ordinary rows these count, so that a few very large ones are divided too. */
  private long weight(long rows) {
    if (rows < FEWEST_WEIGHED || DatabaseReadSupport.query(read).isPresent()) {
      return rows;
    }
    long bytes =
        session.number(
            "SELECT CASE WHEN reltuples > 0 THEN (pg_table_size(oid) / reltuples)::bigint ELSE 0"
                + " END FROM pg_class WHERE oid = "
                + Identifiers.literal(relation)
                + "::regclass");
    return rows * Math.max(1, bytes / ORDINARY_BYTES);
  }

  private List<String> edges(String column, boolean canSample, int parts, long rows) {
    String sample =
        canSample && rows > SAMPLE_ROWS ? " TABLESAMPLE SYSTEM (" + percent(rows) + ")" : "";
    String fractions =
        IntStream.range(1, parts)
            .mapToObj(i -> Double.toString((double) i / parts))
            .collect(joining(", "));
    String quantiles =
        "SELECT percentile_disc(ARRAY["
            + fractions
            + "]::float8[]) WITHIN GROUP (ORDER BY "
            + column
            + ")"
            + DatabaseReadSupport.from(relation + sample, scan, PostgresTypes::literal);
    String query =
        "SELECT edge::text FROM unnest(("
            + quantiles
            + ")) WITH ORDINALITY AS e(edge, n) ORDER BY n";
    return session.column(query).stream().distinct().map(Identifiers::literal).toList();
  }

  /**
   * A sample takes whole pages, whose rows tend to have like keys. So it is made larger, for more
   * even splits, where that costs little beside the read.
   */
  private double percent(long rows) {
    double cheap =
        Math.min(10 * SAMPLE_ROWS, rows / 25.0) / Math.max(rows, estimate(" FROM " + relation));
    return 100 * Math.max(SAMPLE_ROWS / rows, cheap);
  }

  private long estimate(String from) {
    Matcher rows = ROWS.matcher(session.first("EXPLAIN SELECT 1" + from).orElse(""));
    return rows.find() ? Long.parseLong(rows.group(1)) : 0;
  }
}
