package dev.tidemark.pipelines.verify;

import dev.tidemark.core.connector.RowCounts;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.connector.StagingReceipt;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.type.Identifiers;
import dev.tidemark.pipelines.commit.Committer;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.flow.LoadedProject;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.job.ScratchFolder;
import dev.tidemark.pipelines.log.ChangeLogCoordinator;
import dev.tidemark.pipelines.plan.LoadMetadata;
import dev.tidemark.pipelines.plan.SourceVisibility;
import dev.tidemark.pipelines.plan.VisibilityValidator;
import dev.tidemark.pipelines.plan.VisibilityValidator.Purpose;
import dev.tidemark.pipelines.run.AutoModeResolver;
import dev.tidemark.pipelines.run.EntityLeases;
import dev.tidemark.pipelines.run.RunnerAdapter;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares sinks with their sources, and mends them. */
public final class Verifier {
  private final LoadedProject workspace;
  private final Backends backends;
  private final ProgressListener observer;
  private final RunnerAdapter.Session engine;
  private int count;

  public Verifier(
      LoadedProject workspace,
      Backends backends,
      ProgressListener observer,
      RunnerAdapter.Session engine) {
    this.workspace = workspace;
    this.backends = backends;
    this.observer = observer;
    this.engine = engine;
  }

  /**
   * Compares one sink, while no run can change it.
   *
   * @param shown how many keys of each kind to spell out
   */
  public VerifyResult verify(Flow written, FlowOutput output, boolean repairs, int shown) {
    long start = System.nanoTime();
    new ComparisonPlanner(backends, written, output).input();
    String prefix = workspace.run().id() + "-" + ++count;
    ScratchFolder scratch = scratch(output.key());
    EntityLeases leases =
        new EntityLeases(backends, written.keys(), "verify " + workspace.run().id());
    try (leases) {
      if (repairs) {
        new Committer(backends, observer, workspace.writes()).recover(written.keys());
      }
      Flow flow = new AutoModeResolver(backends, observer).settle(written);
      ComparisonPlanner pairs = new ComparisonPlanner(backends, flow, output);
      EntityState state = states(flow).get(flow.inputs().indexOf(pairs.input()));
      if (state.intent() != null) {
        throw ComparisonPlanner.refused(
            output, "a commit is open", "run first, or add --repair; either finishes it");
      }
      try {
        return compare(
            flow,
            new ComparisonSplitReader(backends, pairs.of(state), scratch, prefix),
            state,
            repairs,
            shown,
            start);
      } finally {
        scratch.sweep(name -> true);
      }
    }
  }

  private VerifyResult compare(
      Flow flow,
      ComparisonSplitReader reader,
      EntityState state,
      boolean repairs,
      int shown,
      long start) {
    Comparison pair = reader.pair();
    SourceVisibility visibility = checkVisibility(pair, repairs);
    List<ComparisonSplit.Result> results =
        ChecksumPipeline.run(reader, ComparisonSplit.of(backends, pair), engine, observer);
    List<StagingReceipt> files =
        new ArrayList<>(
            results.stream().flatMap(result -> Stream.ofNullable(result.file())).toList());
    if (!files.isEmpty()) {
      Optional.ofNullable(waiting(flow, reader, state, results.size())).ifPresent(files::add);
    }
    try (Source source = backends.source(pair.input().read())) {
      visibility.requireUnchanged(source, pair.input().read());
    }
    Path work = reader.scratch().localFolder().resolve("work");
    try (KeyDifferences differences =
        new KeyDifferences(
            pair,
            files.stream().map(file -> reader.scratch().fetch(file, work)).toList(),
            engine.workers(),
            work)) {
      differences.keys("repeated", 1).first().stream()
          .findFirst()
          .ifPresent(
              key -> {
                throw ComparisonPlanner.refused(
                    pair.output(),
                    "the key ("
                        + String.join(", ", pair.keys())
                        + ") = "
                        + Problem.show(String.join(", ", key))
                        + " is in more than one row of the source",
                    "verify a sink that has one row for each of the source's");
              });
      VerifyResult verdict =
          new VerifyResult(
              pair.output().key(),
              pair.keys(),
              differences.compared()
                  + results.stream().mapToLong(ComparisonSplit.Result::equalRows).sum(),
              differences.keys("waiting", 0).count(),
              differences.keys("missing", shown),
              differences.keys("extra", shown),
              differences.keys("different", shown),
              null,
              since(start),
              fixOf(pair));
      if (!repairs || verdict.differences() == 0) {
        return verdict;
      }
      requireNothingHeldBack(pair);
      RowCounts counts =
          new SinkRepairer(reader, state, workspace.run(), reader.prefix(), observer)
              .apply(differences, results.stream().map(ComparisonSplit.Result::narrowed).toList());
      return verdict.mended(counts, since(start));
    }
  }

  /** Rows that are hidden from the user would look deleted, or on the target's side, missing. */
  private SourceVisibility checkVisibility(Comparison pair, boolean repairs) {
    try (Source target = backends.source(pair.target())) {
      target
          .rowFilter()
          .ifPresent(
              filter ->
                  observer.warn(
                      new Problem(
                          ErrorCode.ROWS_FILTERED,
                          pair.output().key()
                              + " is filtered by "
                              + filter.cause()
                              + ", so its hidden rows are not compared",
                          pair.output().write().place(),
                          filter.remedy())));
    }
    Purpose purpose = repairs && pair.input().followsLog() ? Purpose.LOG_REPAIR : Purpose.VERIFY;
    try (Source source = backends.source(pair.input().read())) {
      return new VisibilityValidator(
              new LoadMetadata(backends),
              pair.input(),
              pair.output(),
              purpose,
              false,
              observer::warn)
          .check(source, source.describe(), pair.layout());
    }
  }

  /** With no watermark, rows that a check has held back look like any other difference. */
  private static boolean mayHoldRowsBack(Comparison pair) {
    return !pair.input().isIncremental() && pair.output().isChecked();
  }

  private static String fixOf(Comparison pair) {
    String pipeline = pair.output().query().name();
    return mayHoldRowsBack(pair)
        ? "use " + Problem.command("run", pipeline) + ", which reads it all and checks it"
        : "run "
            + Problem.command("verify", "--repair", pipeline)
            + ", which mends just those keys";
  }

  private static void requireNothingHeldBack(Comparison pair) {
    if (mayHoldRowsBack(pair)) {
      throw new TidemarkException(
          ErrorCode.DIFFERS,
          pair.output().key()
              + " differs from its source, and a repair could write rows that its checks hold back",
          pair.output().write().place(),
          fixOf(pair));
    }
  }

  private @Nullable StagingReceipt waiting(
      Flow flow, ComparisonSplitReader reader, EntityState state, int unit) {
    Comparison pair = reader.pair();
    PendingRowFinder waiting = new PendingRowFinder(backends, flow, pair, state);
    ChangeLogCoordinator logs =
        new ChangeLogCoordinator(
            workspace, backends, observer, key -> scratch(pair.output().key()));
    try (RowChecksumFile sums =
        new RowChecksumFile(pair, reader.scratch(), reader.prefix(), unit)) {
      if (pair.due() != null) {
        waiting.inOverlap(pair.due().cursor(), sums);
      } else if (pair.input().followsLog()) {
        Flow own = new Flow(List.of(pair.input()), flow.outputsOf(pair.input()));
        waiting.inLog(
            Optional.ofNullable(logs.backlogs(own, List.of(state)).get(state.key()))
                .orElseThrow(
                    () ->
                        ComparisonPlanner.refused(
                            pair.output(), "its snapshot has not reached every sink", "run first")),
            sums);
      }
      return sums.finish();
    }
  }

  private List<EntityState> states(Flow flow) {
    try (StateStore store = backends.state()) {
      return flow.keys().stream().map(store::read).toList();
    }
  }

  private ScratchFolder scratch(String sink) {
    return new ScratchFolder(
        workspace
            .project()
            .directory()
            .resolve(".tidemark/scratch/" + Identifiers.digest(sink + "\nverify"))
            .toString());
  }

  private static Duration since(long start) {
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
