package dev.tidemark.beam;

import dev.tidemark.api.Tidemark;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.problem.TidemarkException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.PValue;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;

/**
 * Reads only what has changed in a source, and writes each row to a target exactly once.
 *
 * <pre>{@code
 * Tidemark shop = Tidemark.open(Path.of("shop"));
 * Pipeline pipeline = Pipeline.create(options);
 * IncrementalRead orders =
 *     pipeline.apply(TidemarkIO.read(shop, "app", "orders").withCursor("updated_at"));
 * PCollection<Row> scored = orders.rows().apply(ParDo.of(new Score())).setRowSchema(SCORED);
 * StagedWrite merged = scored.apply(TidemarkIO.merge(shop, "mart", "orders").withKeys("order_id"));
 * StagedWrite logged = scored.apply(TidemarkIO.append(shop, "lake", "orders_log"));
 * orders.apply(TidemarkIO.commit(merged, logged));
 * pipeline.run().waitUntilFinish();
 * }</pre>
 *
 * <p>A write only stages its rows, where readers cannot see them. The commit publishes all the
 * writes, and then moves the read's watermark. So if any step before the commit keeps failing,
 * nothing is published, and the next run reads the same rows. A bundle that the runner retries
 * leaves no duplicates.
 *
 * <p>The project gives the connections and the state. Building the pipeline connects to the source,
 * the targets and the state, and throws a {@link dev.tidemark.spi.problem.TidemarkException} for a
 * mistake that can be seen then. A pipeline runs once: build a new one for each run.
 */
public final class TidemarkIO {
  private TidemarkIO() {}

  /**
   * Reads a table or a set of files. The read is in full, unless a method of {@link Read} or the
   * entity's settings in {@code connections.yml} make it incremental.
   */
  public static Read read(Tidemark project, String connection, String entity) {
    return new Read(EntitySettings.of(project, "read", connection, entity));
  }

  /** Inserts each row whose key is new to a table, and updates the others. */
  public static Write merge(Tidemark project, String connection, String entity) {
    return new Write(
        EntitySettings.of(project, "merge", connection, entity).with(Map.of("strategy", "merge")),
        0);
  }

  /** Adds rows to a table or to a folder. After a reset of the read, they are added again. */
  public static Write append(Tidemark project, String connection, String entity) {
    return new Write(
        EntitySettings.of(project, "append", connection, entity)
            .with(Map.of("strategy", "append", "duplicates", "accept")),
        0);
  }

  /**
   * Publishes staged writes. Apply it to an {@link IncrementalRead} to move that read's watermark
   * afterwards, or to the pipeline if the rows come from another source.
   */
  public static Commit commit(StagedWrite... writes) {
    return new Commit(List.of(writes), List.of());
  }

  /** The transform of {@link TidemarkIO#read}. Each {@code with} method returns a new transform. */
  public static final class Read extends PTransform<PBegin, IncrementalRead> {
    private static final long serialVersionUID = 1;

    private final transient EntitySettings settings;

    private Read(EntitySettings settings) {
      super(settings.label());
      this.settings = settings;
    }

    /**
     * Reads only the rows that earlier runs have not delivered, by a column that rises when a row
     * is added or changed.
     */
    public Read withCursor(String column) {
      return withSync(Map.of("mode", "incremental", "cursor", column));
    }

    /** Reads only the files that are new or have changed, by their modified time. */
    public Read withNewFilesOnly() {
      return withSync(Map.of("mode", "incremental"));
    }

    /**
     * Limits one run to this much of the cursor, or of the files' modified times. {@link
     * IncrementalRead#isCaughtUp} says whether another run is needed.
     */
    public Read withMaxWindow(Duration window) {
      return withSync(Map.of("max_window", EntitySettings.text(window)));
    }

    /** Also finds the rows that were committed this long after the time in their cursor. */
    public Read withLookback(Duration lookback) {
      return withSync(Map.of("lookback", EntitySettings.text(lookback)));
    }

    /**
     * Adds any settings of {@code source()}, with the keys and values that they have in YAML, as in
     * {@code Map.of("format", "csv", "sync", Map.of("initial", "2025-01-01"))}.
     */
    public Read withSettings(Map<String, ?> more) {
      return new Read(settings.with(more));
    }

    private Read withSync(Map<String, String> sync) {
      return withSettings(Map.of("sync", sync));
    }

    @Override
    public IncrementalRead expand(PBegin begin) {
      return ReadRows.apply(begin, settings);
    }
  }

  /**
   * The transform of {@link TidemarkIO#merge} and {@link TidemarkIO#append}. Its input must be
   * bounded, and must have a schema. Each {@code with} method returns a new transform.
   */
  public static final class Write extends PTransform<PCollection<Row>, StagedWrite> {
    private static final long serialVersionUID = 1;

    private final transient EntitySettings settings;
    private final int shards;

    private Write(EntitySettings settings, int shards) {
      super(settings.label());
      this.settings = settings;
      this.shards = shards;
    }

    /** The fields by which a merge matches rows. A merge must have them. */
    public Write withKeys(String... fields) {
      return withSettings(Map.of("keys", List.of(fields)));
    }

    /**
     * If several rows of a merge have one key, the row that is highest in these fields wins.
     * Without this, a field with the name of the read's cursor decides. If there is no such field
     * either, a repeated key fails the commit, because the rows of a Beam pipeline have no order.
     *
     * <p>After an incremental read, the target also keeps a row of an earlier run that is higher in
     * these fields, unless the keys have the names of the source's primary key.
     */
    public Write withOrderBy(String... fields) {
      return withSettings(Map.of("order_by", List.of(fields)));
    }

    /**
     * Shuffles the rows to at most this many writers, each of which has one connection or writes
     * one file. Without this, each large bundle is written where it is, with no shuffle.
     */
    public Write withNumShards(int count) {
      if (count < 1 || count > SinkLoad.MAX_SPLITS) {
        throw TidemarkException.usage(
            "withNumShards() was given " + count, "give a number from 1 to " + SinkLoad.MAX_SPLITS);
      }
      return new Write(settings, count);
    }

    /**
     * Adds any settings of {@code sink()} but {@code strategy}, with the keys and values that they
     * have in YAML, as in {@code Map.of("schema_policy", "additive")}.
     */
    public Write withSettings(Map<String, ?> more) {
      return new Write(settings.with(more), shards);
    }

    @Override
    public StagedWrite expand(PCollection<Row> rows) {
      return StageRows.apply(rows, settings, shards);
    }
  }

  /**
   * The transform of {@link TidemarkIO#commit}. Its output has no elements, and is complete when
   * the commit has succeeded. If the commit fails, so does the pipeline.
   */
  public static final class Commit extends PTransform<PInput, PCollection<Void>> {
    private static final long serialVersionUID = 1;

    private final transient List<StagedWrite> writes;
    private final transient List<PCollection<?>> signals;

    private Commit(List<StagedWrite> writes, List<PCollection<?>> signals) {
      this.writes = writes;
      this.signals = signals;
    }

    /**
     * Also waits until a bounded collection is complete. So any Beam sink that reports its results
     * can be a destination, and gets each row at least once:
     *
     * <pre>{@code
     * PCollection<Void> written = orders.rows().apply(jdbcWrite.withResults());
     * orders.apply(TidemarkIO.commit().after(written));
     * }</pre>
     */
    public Commit after(PCollection<?> signal) {
      List<PCollection<?>> all = new ArrayList<>(signals);
      all.add(signal);
      return new Commit(writes, List.copyOf(all));
    }

    @Override
    public Map<TupleTag<?>, PValue> getAdditionalInputs() {
      Map<TupleTag<?>, PValue> inputs = new LinkedHashMap<>();
      writes.forEach(write -> inputs.putAll(write.expand()));
      signals.forEach(signal -> inputs.putAll(signal.expand()));
      return inputs;
    }

    @Override
    public PCollection<Void> expand(PInput input) {
      return new CommitRows(input, writes, signals).apply();
    }
  }
}
