package dev.tidemark.engine.read;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.engine.cursor.SplitCursorStats;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.SinkPlan;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Checks what the steps of a user's own Beam pipeline have read and staged, and puts it in the form
 * that a commit takes. The rows of a split cannot be told apart once they have passed through the
 * user's transforms, so either all of the results are committed, or none.
 */
public record ExternalResults(Job job, JobPlan plan) {
  private String prefix() {
    return "read " + plan.id() + " ";
  }

  /**
   * Notes what one attempt at a split has found. Spark may read a split once for a sink and again
   * for the commit, and the stored position must describe the rows that the sink got.
   */
  public void noteAttempt(StagedSplit read) {
    SplitCursorStats stats = read.stats();
    String found =
        List.of(stats.fingerprints(), stats.atTop(), stats.nulls(), stats.changedFiles())
            .toString();
    job.statusStore().put(prefix() + read.unit() + " " + Identifiers.digest(found), read.unit());
  }

  /** Returns the results of the splits, and one numbered result for each staged bundle. */
  public List<StagedSplit> combine(List<StagedSplit> results) {
    int splits = plan.splits().size();
    List<StagedSplit> all =
        new ArrayList<>(results.stream().filter(r -> r.unit() < splits).toList());
    requireOneReadOfEachSplit(results, all);
    requireWholeFiles(all);
    all.add(StagedSplit.ofWhole(plan, 0, Map.of()));
    for (SinkPlan sink : plan.sinkPlans()) {
      List<StagingReceipt> receipts =
          results.stream().flatMap(r -> Stream.ofNullable(r.receipts().get(sink.key()))).toList();
      requireFewBundles(sink, receipts.size());
      for (int i = 0; i < receipts.size(); i++) {
        StagingReceipt receipt = receipts.get(i);
        StagingReceipt numbered =
            new StagingReceipt(i, receipt.location(), receipt.rows(), receipt.bytes());
        all.add(StagedSplit.ofReceipts(plan, all.size(), 0, Map.of(sink.key(), numbered)));
      }
    }
    return all;
  }

  private void requireOneReadOfEachSplit(List<StagedSplit> results, List<StagedSplit> reads) {
    List<Integer> expected = plan.splits().stream().map(JobPlan.Split::number).toList();
    if (!results.stream().allMatch(result -> result.plan().equals(plan.id()))
        || !reads.stream().map(StagedSplit::unit).sorted().toList().equals(expected)) {
      throw new TidemarkException(
          ErrorCode.CLUSTER_FAILED,
          "the runner has lost or repeated a part of the read of " + job.flow().mainKey(),
          "run the pipeline again; nothing was published");
    }
    if (job.statusStore().startingWith(prefix(), Integer.class).size() > expected.size()) {
      throw new TidemarkException(
          ErrorCode.CLUSTER_FAILED,
          "the runner read a part of "
              + job.flow().mainKey()
              + " twice, and its newest rows changed in between",
          "run the pipeline again; nothing was published");
    }
  }

  /** A project's job drops the other parts of a file that has changed, which is too late here. */
  private void requireWholeFiles(List<StagedSplit> reads) {
    Set<String> changed =
        reads.stream().flatMap(read -> read.stats().changedFiles().stream()).collect(toSet());
    for (StagedSplit read : reads) {
      if (read.stats().onlyFile() != null && changed.contains(read.stats().onlyFile())) {
        throw fileChanged(plan.splits().get(read.unit()).entity());
      }
    }
  }

  static TidemarkException fileChanged(EntityKey entity) {
    return new TidemarkException(
        ErrorCode.READ_FAILED,
        "a file of " + entity + " changed after some of its rows were read",
        "run the pipeline again; nothing was published. If files are written in place, set"
            + " 'min_age'");
  }

  private static void requireFewBundles(SinkPlan sink, int bundles) {
    if (bundles > SinkLoad.MAX_SPLITS) {
      throw sink.output()
          .error(
              ErrorCode.WRITE_FAILED,
              "the rows for "
                  + sink.key()
                  + " came in "
                  + bundles
                  + " bundles, which is past the limit of "
                  + SinkLoad.MAX_SPLITS,
              "call withNumShards() on the write, or read less in each run with withMaxWindow()");
    }
  }
}
