package dev.tidemark.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.duck.DuckDbQuery;
import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.io.BatchEncoder;
import dev.tidemark.io.ChunkMeter;
import dev.tidemark.parquet.ParquetFormat;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.type.Schema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Runs a query once over sources that were staged as Parquet, spilling to disk if needed. */
public final class WholeSliceQuery {
  private WholeSliceQuery() {}

  /** The columns of a staged source. They are named by position, so names never collide. */
  static Schema stagedAs(Schema input) {
    return new Schema(
        IntStream.range(0, input.size()).mapToObj(i -> input.get(i).named("c" + i)).toList());
  }

  /** The format in which a source's rows are staged. */
  public static BatchEncoder.Factory fileFormat(Schema columns) {
    return ParquetFormat.of(stagedAs(columns), "snappy");
  }

  /**
   * Passes the whole result to {@code output}. A source with no files has no rows.
   *
   * @param latestBy the key of each source of which only the last row for each key is used
   */
  static void run(
      BoundSqlQuery bound,
      Function<EntityKey, List<Path>> files,
      int threads,
      Path spill,
      Consumer<Batch> output,
      Map<EntityKey, List<String>> latestBy) {
    Map<EntityKey, List<Path>> staged = new HashMap<>();
    bound.inputs().keySet().forEach(entity -> staged.put(entity, files.apply(entity)));
    try (DuckDbSession duck = DuckDbSession.inMemory(threads, spill)) {
      BiFunction<EntityKey, Schema, String> select =
          (entity, schema) ->
              over(
                  schema,
                  requireNonNull(staged.get(entity)),
                  latestBy.getOrDefault(entity, List.of()));
      SourceViews.createAll(duck, bound, select);
      long rowBytes =
          prepareForWidth(duck, staged.values().stream().flatMap(List::stream).toList());
      boolean isWide = rowBytes * ChunkMeter.CHUNK_ROWS > ChunkMeter.WIDE_CHUNK_BYTES;
      Optional<SortedQuery> sorted = isWide ? SortedQuery.of(bound, duck) : Optional.empty();
      if (sorted.isPresent()) {
        sort(duck, bound, sorted.get(), rowBytes, spill, output);
        return;
      }
      DuckDbQuery query = new DuckDbQuery(bound.sql(), bound.actual(), bound.output(), rowBytes);
      try (BatchReader result = duck.read(query, bound::failed)) {
        result.forEach(output);
      }
    } catch (SQLException e) {
      throw bound.failed(e);
    }
  }

  /**
   * Configures DuckDB for the row width of some staged files, and returns an estimate of that
   * width. Wide rows are written in small row groups, and DuckDB starts a new chunk with each
   * group.
   */
  static long prepareForWidth(DuckDbSession duck, List<Path> files) throws SQLException {
    if (files.isEmpty()) {
      return 0;
    }
    ChunkMeter meter = new ChunkMeter();
    long widestRow = 0;
    String query =
        "SELECT max(row_group_num_rows), sum(total_uncompressed_size) FROM parquet_metadata("
            + listOf(files)
            + ") GROUP BY file_name, row_group_id ORDER BY file_name, row_group_id";
    for (List<String> group : duck.rows(query)) {
      long rows = Long.parseLong(group.get(0));
      long bytes = Long.parseLong(group.get(1));
      meter.add(rows, bytes);
      widestRow = Math.max(widestRow, bytes / rows);
    }
    if (meter.widest() <= ChunkMeter.WIDE_CHUNK_BYTES) {
      return meter.widest() / ChunkMeter.CHUNK_ROWS;
    }
    duck.keepChunksSmall();
    duck.limitMemory(DuckDbSession.memoryFor(2 * meter.widest()));
    return widestRow;
  }

  private static void sort(
      DuckDbSession duck,
      BoundSqlQuery bound,
      SortedQuery query,
      long rowBytes,
      Path spill,
      Consumer<Batch> output)
      throws SQLException {
    DuckDbQuery unsorted =
        new DuckDbQuery(
            query.sql(),
            stagedAs(bound.actual()).plus(SortedQuery.KEY),
            bound.output().plus(SortedQuery.KEY),
            rowBytes);
    try (DuckDbSession keys = DuckDbSession.inMemory(1, spill.resolve("keys"));
        WideRowSorter sorter = new WideRowSorter(keys, bound.output(), spill)) {
      try (BatchReader rows = duck.read(unsorted, bound::failed)) {
        for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
          sorter.add(batch);
        }
      }
      sorter.finish(query, bound::failed, output);
    } catch (IOException | UncheckedIOException e) {
      throw new TidemarkException(
              ErrorCode.SQL_FAILED,
              "the rows could not be sorted on disk: " + e.getMessage(),
              FileLine.of(bound.query().file()),
              "free some space in " + spill + ", then run again")
          .because(e);
    }
  }

  /** A query for the rows of some staged files, or for the last one of each key. */
  public static String over(Schema schema, List<Path> files, List<String> latestBy) {
    if (files.isEmpty()) {
      return DuckDbSession.none(schema);
    }
    StringJoiner latest =
        new StringJoiner(
            ", ",
            " QUALIFY row_number() OVER (PARTITION BY ",
            " ORDER BY file_index DESC, file_row_number DESC) = 1");
    latestBy.forEach(name -> latest.add("#" + (schema.indexOf(name) + 1)));
    String scan = "read_parquet(" + listOf(files) + ", hive_partitioning = false)";
    return DuckDbSession.typed(schema, scan) + latest.setEmptyValue("");
  }

  private static String listOf(List<Path> files) {
    return files.stream().map(DuckDbSession::fileLiteral).collect(joining(", ", "[", "]"));
  }
}
