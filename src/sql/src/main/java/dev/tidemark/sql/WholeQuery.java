package dev.tidemark.sql;

import static java.util.stream.Collectors.joining;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.core.type.Schema;
import dev.tidemark.duck.Duck;
import dev.tidemark.duck.DuckQuery;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Runs a query once, over sources that were staged as Parquet. What outgrows memory spills to disk.
 */
public final class WholeQuery {
  private WholeQuery() {}

  /**
   * The columns that a source is staged in. Their names are positions, which any reader can tell
   * apart.
   */
  public static Schema stagedAs(Schema input) {
    return new Schema(
        IntStream.range(0, input.size()).mapToObj(i -> input.get(i).named("c" + i)).toList());
  }

  /**
   * Gives {@code output} the whole answer. A source with no files has no rows.
   *
   * @param latestBy for a source of which only the last row of each key counts, that key
   */
  public static void run(
      BoundQuery bound,
      Function<EntityKey, List<Path>> files,
      int threads,
      Path spill,
      Consumer<Batch> output,
      Map<EntityKey, List<String>> latestBy) {
    try (Duck duck = Duck.inMemory(threads, spill)) {
      Views.createAll(
          duck,
          bound,
          (entity, schema) ->
              over(schema, files.apply(entity), latestBy.getOrDefault(entity, List.of())));
      try (BatchReader result =
          duck.read(new DuckQuery(bound.sql(), bound.actual(), bound.output()), bound::failed)) {
        result.forEach(output);
      }
    } catch (SQLException e) {
      throw bound.failed(e);
    }
  }

  /** A query for the rows of some staged files, or for the last one of each key. */
  public static String over(Schema schema, List<Path> files, List<String> latestBy) {
    String list = files.stream().map(Duck::fileLiteral).collect(joining(", "));
    return files.isEmpty()
        ? Duck.none(schema)
        : Duck.typed(schema, "read_parquet([" + list + "], hive_partitioning = false)")
            + latest(schema, latestBy);
  }

  private static String latest(Schema schema, List<String> key) {
    return key.isEmpty()
        ? ""
        : key.stream()
            .map(name -> "#" + (schema.indexOf(name) + 1))
            .collect(
                joining(
                    ", ",
                    " QUALIFY row_number() OVER (PARTITION BY ",
                    " ORDER BY file_index DESC, file_row_number DESC) = 1"));
  }
}
