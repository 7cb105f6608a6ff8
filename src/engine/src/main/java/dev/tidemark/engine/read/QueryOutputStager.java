package dev.tidemark.engine.read;

import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.plan.QueryPlan;
import dev.tidemark.engine.plan.SinkPlan;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.type.Schema;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stages the output of queries for their sinks and checks. A sink without rows is not opened. */
final class QueryOutputStager implements AutoCloseable {
  private final Job job;
  private final int split;
  private final Map<String, StagingWriter> writers = new LinkedHashMap<>();

  QueryOutputStager(Job job, int split) {
    this.job = job;
    this.split = split;
  }

  /** The key of the receipt for the rows that a pipeline's checks read. No sink has such a key. */
  static String checkedKey(QueryPlan plan) {
    return "checks " + plan.query().query().name();
  }

  /** {@code file} is the source file that the rows are from, if that is known. */
  void write(QueryPlan plan, Batch output, @Nullable String file) {
    if (output.rows() == 0) {
      return;
    }
    if (plan.isChecked()) {
      Schema columns = plan.query().published();
      StagingWriter writer =
          writers.computeIfAbsent(
              checkedKey(plan),
              absent -> job.scratch().writer(job.id(), split, plan.query().fileFormat(columns)));
      writer.write(ChangeKind.upsertsOf(output).pick(columns));
    }
    for (SinkPlan sink : plan.sinkPlans()) {
      FailureContext context = FailureContext.of(sink.output().write());
      stage(sink, context.get(() -> plan.stagedFor(sink, output, file)));
    }
  }

  /** Writes rows that already have the sink's staged columns. */
  void stage(SinkPlan sink, Batch staged) {
    writers
        .computeIfAbsent(
            sink.key(),
            absent -> new SinkStager(job.backends(), sink.output().write(), sink.load(), split))
        .write(staged);
  }

  Map<String, StagingReceipt> finish() {
    Map<String, StagingReceipt> receipts = new HashMap<>();
    writers.forEach((key, writer) -> receipts.put(key, writer.finish()));
    return receipts;
  }

  @Override
  public void close() {
    writers.values().forEach(StagingWriter::close);
  }
}
