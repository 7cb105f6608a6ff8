package dev.tidemark.pipelines.read;

import dev.tidemark.connectors.parquet.ParquetFormat;
import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.StagingReceipt;
import dev.tidemark.core.connector.StagingWriter;
import dev.tidemark.core.log.ChangeKind;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.plan.QueryPlan;
import dev.tidemark.pipelines.plan.SinkPlan;
import dev.tidemark.sql.WholeSliceQuery;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One attempt to stage rows for some sinks. A sink that gets no row is never opened. */
final class QueryOutputStager implements AutoCloseable {
  /**
   * The key of the receipt for the rows that a pipeline's checks are to see. No sink has a key like
   * it.
   */
  static String checkedKey(QueryPlan feed) {
    return "checks " + feed.query().query().name();
  }

  private record Open(FailureContext party, Sink sink, StagingWriter writer) {}

  private final Job job;
  private final Map<String, StagingWriter> checked = new HashMap<>();
  private final int split;
  private final Map<String, Open> opened = new LinkedHashMap<>();
  private @Nullable String file;

  QueryOutputStager(Job job, int split) {
    this.job = job;
    this.split = split;
  }

  /** Names the file that the next rows are from. */
  void from(@Nullable String name) {
    file = name;
  }

  /** Writes a batch of a feed's output to each of its sinks. */
  void write(QueryPlan feed, Batch batch) {
    if (batch.rows() == 0) {
      return;
    }
    if (feed.isChecked()) {
      Schema columns = feed.published();
      checked
          .computeIfAbsent(
              checkedKey(feed),
              absent ->
                  job.site()
                      .scratch()
                      .writer(
                          job.id(),
                          split,
                          ParquetFormat.of(WholeSliceQuery.stagedAs(columns), "snappy")))
          .write(ChangeKind.upsertsOf(batch).pick(columns));
    }
    for (SinkPlan target : feed.targets()) {
      Open open = opened.computeIfAbsent(target.key(), absent -> open(target));
      open.party().run(() -> open.writer().write(feed.stagedFor(target, batch, file)));
    }
  }

  private Open open(SinkPlan target) {
    FailureContext party = FailureContext.of(target.output().write());
    Sink sink = job.backends().sink(target.output().write());
    try {
      return new Open(party, sink, party.get(() -> sink.stage(target.load(), split)));
    } catch (RuntimeException e) {
      sink.close();
      throw e;
    }
  }

  Map<String, StagingReceipt> finish() {
    Map<String, StagingReceipt> receipts = new HashMap<>();
    opened.forEach((key, open) -> receipts.put(key, open.party().get(open.writer()::finish)));
    checked.forEach((key, file) -> receipts.put(key, file.finish()));
    return receipts;
  }

  @Override
  public void close() {
    checked.values().forEach(StagingWriter::close);
    for (Open open : opened.values()) {
      Sink sink = open.sink();
      try (sink) {
        open.party().run(open.writer()::close);
      }
    }
  }
}
