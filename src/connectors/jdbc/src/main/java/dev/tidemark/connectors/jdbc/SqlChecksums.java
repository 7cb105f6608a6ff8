package dev.tidemark.connectors.jdbc;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.tidemark.spi.RowChecksums;
import dev.tidemark.spi.type.Schema;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Computes the checksums of a table's rows inside the database, with one query.
 *
 * @param hash builds the SQL for an integer hash, of about 64 bits, of some columns
 */
public record SqlChecksums(
    JdbcSession session,
    String relation,
    UnaryOperator<String> quote,
    Function<Schema, String> hash)
    implements RowChecksums {
  @Override
  public Map<Integer, Sum> of(Schema columns, Schema key, String split, @Nullable String absent) {
    String sql =
        Strings.format(
            "SELECT %s, count(*), sum(%s) FROM %s WHERE (%s)%s GROUP BY 1",
            bucket(key),
            hash.apply(columns),
            relation,
            split.isEmpty() ? "1 = 1" : split,
            absent == null ? "" : " AND " + quote.apply(absent) + " IS NULL");
    return session.rows(sql).stream()
        .collect(
            toMap(
                row -> Integer.valueOf(row.get(0)),
                row -> new Sum(Long.parseLong(row.get(1)), row.get(2))));
  }

  @Override
  public String narrow(Schema key, String split, Set<Integer> buckets) {
    return (split.isEmpty() ? "" : "(" + split + ") AND ")
        + bucket(key)
        + buckets.stream().map(String::valueOf).collect(joining(", ", " IN (", ")"));
  }

  private String bucket(Schema key) {
    boolean isWhole = key.size() == 1 && key.get(0).kind().isInteger();
    return "("
        + (isWhole ? quote.apply(key.get(0).name()) : hash.apply(key))
        + " & "
        + (BUCKETS - 1)
        + ")";
  }
}
