package dev.tidemark.engine.query;

import dev.tidemark.io.BatchEncoder;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.type.Schema;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** A query whose input and output columns are known, and which can therefore be run. */
public interface BoundQuery extends Serializable {
  /** Runs a row-wise query on the batches of one split. */
  interface Runner extends AutoCloseable {
    /** Runs the query on one batch, which must have at least the input columns. */
    void apply(Batch batch, Consumer<Batch> output);

    @Override
    default void close() {}
  }

  /** The form of the query for log changes. A row that the query filters out becomes a delete. */
  interface ForChanges extends Serializable {
    Runner open();
  }

  Query query();

  Map<EntityKey, Schema> inputs();

  Schema output();

  /** The source column of each output column that is passed through unchanged. */
  Map<String, ColumnOrigin> origins();

  /** The source columns from which an output column of a row-wise query is computed. */
  Set<String> sourcesOf(String column);

  Runner open();

  /**
   * Returns the form of a row-wise query for log changes, or throws if there is none.
   *
   * @param logged the columns of the log, whose positions {@link ChangeKind#KEPT} lists
   * @param keys the output columns that a delete has; empty to drop deletes
   * @param sinksFillValues whether the sinks fill in the values that the log omitted
   */
  ForChanges forChanges(List<String> logged, List<String> keys, boolean sinksFillValues);

  /** The format of the files that {@link #runOnFiles} and {@link #runChecks} read. */
  BatchEncoder.Factory fileFormat(Schema columns);

  /**
   * Runs the query once, over all the files of a slice.
   *
   * @param latestBy for some sources, the key columns by which only the last row of a key is kept
   */
  void runOnFiles(
      Function<EntityKey, List<Path>> files,
      Map<EntityKey, List<String>> latestBy,
      int threads,
      Path spill,
      Consumer<Batch> output);

  /** Runs the pipeline's checks on files of its output, and returns a problem for each failure. */
  List<Problem> runChecks(List<Path> files, List<String> latestBy, Path spill);

  /** The output columns that sinks publish, which are all but {@link SinkLoad#ORDER_COLUMN}. */
  default Schema published() {
    return output().filter(column -> !column.name().equals(SinkLoad.ORDER_COLUMN));
  }

  /** The output column that holds a source column unchanged, if there is one. */
  default Optional<String> outputColumnOf(ColumnOrigin origin) {
    return output().names().stream().filter(name -> origin.equals(origins().get(name))).findFirst();
  }
}
