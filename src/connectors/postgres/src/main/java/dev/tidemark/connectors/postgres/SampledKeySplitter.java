package dev.tidemark.connectors.postgres;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.KeyRangeSplitter;
import dev.tidemark.connectors.jdbc.PostgresSessionInspector;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Identifiers;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Splits a read into key ranges, with boundaries from a sample of the table's rows. A table with no
 * key, or most of a large table, is split into ranges of pages, if its splits can share a snapshot.
 */
record SampledKeySplitter(ReadSpec read, JdbcSession session, String relation, ScanRequest scan) {
  private static final double SAMPLE_ROWS = 20_000;
  private static final long MIN_ROWS_BY_PAGES = 1_000_000;
  private static final int MIN_WEIGHTED_ROWS = 200;
  private static final int ORDINARY_BYTES = 500;
  private static final Pattern ROWS = Pattern.compile("rows=(\\d{1,18})");

  /** The column to split on, and whether it is part of the table's primary key. */
  record Key(String column, boolean primary) {}

  Source.Splits split(int workers, int maxSplits, Supplier<Optional<Key>> findKey) {
    if (workers == 1 && maxSplits == 1) {
      // This is how the few rows at a watermark are read, whose number nobody needs.
      return Source.Splits.whole(0);
    }
    long rows = estimate(DatabaseReadSupport.from(relation, scan, PostgresTypes::literal));
    boolean mayShare = scan.mayShareSnapshot() && DatabaseReadSupport.query(read).isEmpty();
    SharedSnapshot snapshot = new SharedSnapshot(read, session, relation);
    BooleanSupplier canSplit =
        () -> findKey.get().isPresent() || (mayShare && snapshot.storage().hasPageRanges());
    int splits = KeyRangeSplitter.count(read, weight(rows), workers, maxSplits, canSplit);
    if (splits < 2) {
      return Source.Splits.whole(rows);
    }
    Key key = findKey.get().orElse(null);
    if (key == null || (mayShare && prefersPages(rows) && snapshot.storage().hasPageRanges())) {
      return byPages(snapshot.storage().pages(), splits, rows);
    }
    String column = Identifiers.quote(key.column());
    List<String> edges = edges(column, key.primary(), splits, rows);
    // A row that changes during an incremental read gets a higher cursor, and so a later run reads
    // it. Such a read does not need to hold back vacuum with a snapshot.
    boolean needsSnapshot =
        mayShare && scan.range() == null && !edges.isEmpty() && snapshot.storage().isTable();
    return new Source.Splits(
        KeyRangeSplitter.between(column, edges, !key.primary()), rows, needsSnapshot);
  }

  /**
   * Pages are read without an index, and each only once. That is worth a snapshot if most of a
   * large table is read, unless the snapshot would take a connection from a pooler.
   */
  private boolean prefersPages(long rows) {
    return rows >= MIN_ROWS_BY_PAGES
        && !read.options().has(KeyRangeSplitter.COLUMN)
        && 2 * rows > estimate(" FROM " + relation)
        && !PostgresSessionInspector.isPooled(session);
  }

  /** An update moves a row to another page, so these splits are correct only in one snapshot. */
  private static Source.Splits byPages(long pages, int splits, long rows) {
    List<String> edges =
        LongStream.range(1, splits)
            .map(i -> i * pages / splits)
            .filter(page -> page > 0)
            .distinct()
            .mapToObj(page -> "'(" + page + ",0)'::tid")
            .toList();
    return new Source.Splits(
        KeyRangeSplitter.between("ctid", edges, false), rows, !edges.isEmpty());
  }

  /** Scales the row count by the row size, so that a few very large rows are also split. */
  private long weight(long rows) {
    if (rows < MIN_WEIGHTED_ROWS || DatabaseReadSupport.query(read).isPresent()) {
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

  private List<String> edges(String column, boolean canSample, int splits, long rows) {
    String sample =
        canSample && rows > SAMPLE_ROWS ? " TABLESAMPLE SYSTEM (" + percent(rows) + ")" : "";
    String fractions =
        IntStream.range(1, splits)
            .mapToObj(i -> Double.toString((double) i / splits))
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
   * A sample takes whole pages, whose rows tend to have similar keys. So the sample is enlarged,
   * for more even splits, as long as it stays cheap compared with the read.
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
