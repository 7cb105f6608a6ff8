package dev.tidemark.pipelines.verify;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.commit.Committer;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.engine.log.ChangeLogCoordinator;
import dev.tidemark.engine.log.SpooledBacklog;
import dev.tidemark.engine.plan.LoadMetadata;
import dev.tidemark.engine.plan.SourceVisibility;
import dev.tidemark.engine.plan.VisibilityValidator;
import dev.tidemark.engine.plan.VisibilityValidator.Purpose;
import dev.tidemark.engine.run.AutoModeResolver;
import dev.tidemark.engine.run.EntityLeases;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.spi.RowSecurityFilter;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.state.EntityState;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Implements {@code verify}: compares sinks with their sources, and can repair them. */
public final class Verifier {
  private final ProjectSpec project;
  private final Backends backends;
  private final ProgressListener listener;
  private final RunnerAdapter.Session executor;
  private int count;

  public Verifier(
      ProjectSpec project,
      Backends backends,
      ProgressListener listener,
      RunnerAdapter.Session executor) {
    this.project = project;
    this.backends = backends;
    this.listener = listener;
    this.executor = executor;
  }

  /**
   * Compares one sink, and holds the leases so that no run can change the sink meanwhile.
   *
   * @param shown how many keys to list for each kind of difference
   */
  public VerifyResult verify(Flow declared, FlowOutput output, boolean repairs, int shown) {
    long start = System.nanoTime();
    new ComparisonPlanner(backends, declared, output).input();
    String prefix = project.run().id() + "-" + ++count;
    ScratchFolder scratch = scratch(output.key());
    EntityLeases leases =
        new EntityLeases(backends, declared.keys(), "verify " + project.run().id());
    try (leases) {
      if (repairs) {
        new Committer(backends, listener, project.writes()).recover(declared.keys());
      }
      Flow flow = new AutoModeResolver(backends, listener).resolve(declared);
      ComparisonPlanner planner = new ComparisonPlanner(backends, flow, output);
      EntityState state = backends.states(flow.keys()).get(flow.inputs().indexOf(planner.input()));
      if (state.intent() != null) {
        throw ComparisonPlanner.refused(
            output, "a commit is open", "run first, or add --repair; either finishes it");
      }
      try {
        ComparisonSplitReader reader =
            new ComparisonSplitReader(backends, planner.of(state), scratch, prefix);
        return compare(flow, reader, state, repairs, shown, start);
      } finally {
        scratch.delete(name -> true);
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
    Comparison comparison = reader.comparison();
    SourceVisibility visibility = checkVisibility(comparison, repairs);
    List<ComparisonSplit.Result> results =
        ChecksumPipeline.run(reader, ComparisonSplit.of(backends, comparison), executor, listener);
    List<StagingReceipt> files = new ArrayList<>();
    results.forEach(result -> Optional.ofNullable(result.file()).ifPresent(files::add));
    if (!files.isEmpty()) {
      Optional.ofNullable(pendingRows(flow, reader, state, results.size())).ifPresent(files::add);
    }
    try (Source source = backends.source(comparison.input().read())) {
      visibility.requireUnchanged(source, comparison.input().read());
    }
    Path work = reader.scratch().workFolder();
    List<Path> local = files.stream().map(file -> reader.scratch().fetch(file, work)).toList();
    try (KeyDifferences differences =
        new KeyDifferences(comparison, local, executor.workers(), work)) {
      List<List<String>> repeated = differences.keys("repeated", 1).first();
      if (!repeated.isEmpty()) {
        String names = String.join(", ", comparison.keys());
        String values = Problem.quote(String.join(", ", repeated.get(0)));
        throw ComparisonPlanner.refused(
            comparison.output(),
            "the key (" + names + ") = " + values + " is in more than one row of the source",
            "verify a sink that has one row for each of the source's");
      }
      VerifyResult result =
          new VerifyResult(
              comparison.output().key(),
              comparison.keys(),
              differences.compared()
                  + results.stream().mapToLong(ComparisonSplit.Result::equalRows).sum(),
              differences.keys("waiting", 0).count(),
              differences.keys("missing", shown),
              differences.keys("extra", shown),
              differences.keys("different", shown),
              null,
              since(start),
              fixOf(comparison));
      if (!repairs || result.differences() == 0) {
        return result;
      }
      requireNothingHeldBack(comparison);
      SinkRepairer repairer =
          new SinkRepairer(reader, state, project.run(), reader.prefix(), listener);
      List<ComparisonSplit> splits =
          results.stream().map(ComparisonSplit.Result::narrowed).toList();
      return result.withRepair(repairer.apply(differences, splits), since(start));
    }
  }

  /** Hidden source rows would look deleted, and hidden target rows would look missing. */
  private SourceVisibility checkVisibility(Comparison comparison, boolean repairs) {
    FlowInput input = comparison.input();
    FlowOutput output = comparison.output();
    try (Source target = backends.source(comparison.target())) {
      RowSecurityFilter filter = target.rowFilter().orElse(null);
      if (filter != null) {
        String what =
            output.key()
                + " is filtered by "
                + filter.cause()
                + ", so its hidden rows are not compared";
        listener.warn(output.problem(ErrorCode.ROWS_FILTERED, what, filter.fix()));
      }
    }
    Purpose purpose = repairs && input.followsLog() ? Purpose.LOG_REPAIR : Purpose.VERIFY;
    LoadMetadata notes = new LoadMetadata(backends);
    try (Source source = backends.source(input.read())) {
      return new VisibilityValidator(
              notes, input, output.refreshCommand(), purpose, false, listener::warn)
          .check(source, source.describe(), comparison.projection());
    }
  }

  /** Without a watermark, rows that a failed check kept out look like any other difference. */
  private static boolean mayHoldRowsBack(Comparison comparison) {
    return !comparison.input().isIncremental() && comparison.output().isChecked();
  }

  private static String fixOf(Comparison comparison) {
    String pipeline = comparison.output().pipeline();
    return mayHoldRowsBack(comparison)
        ? "use " + Problem.command("run", pipeline) + ", which reads it all and checks it"
        : "run "
            + Problem.command("verify", "--repair", pipeline)
            + ", which repairs just those keys";
  }

  private static void requireNothingHeldBack(Comparison comparison) {
    if (mayHoldRowsBack(comparison)) {
      FlowOutput output = comparison.output();
      throw output.error(
          ErrorCode.DIFFERS,
          output.key()
              + " differs from its source, and a repair could write rows that its checks hold back",
          fixOf(comparison));
    }
  }

  private @Nullable StagingReceipt pendingRows(
      Flow flow, ComparisonSplitReader reader, EntityState state, int split) {
    Comparison comparison = reader.comparison();
    PendingRowFinder finder = new PendingRowFinder(backends, flow, comparison, state);
    ChangeLogCoordinator logs =
        new ChangeLogCoordinator(
            project, backends, listener, () -> {}, key -> scratch(comparison.output().key()));
    try (RowChecksumFile sums =
        new RowChecksumFile(comparison, reader.scratch(), reader.prefix(), split)) {
      if (comparison.expectedRows() != null) {
        finder.inOverlap(comparison.expectedRows().cursor(), sums);
      } else if (comparison.input().followsLog()) {
        Flow own = new Flow(List.of(comparison.input()), flow.outputsOf(comparison.input()));
        SpooledBacklog backlog = logs.backlogs(own, List.of(state)).get(state.key());
        if (backlog == null) {
          throw ComparisonPlanner.refused(
              comparison.output(), "its snapshot has not reached every sink", "run first");
        }
        finder.inLog(backlog, sums);
      }
      return sums.finish();
    }
  }

  private ScratchFolder scratch(String sink) {
    return executor
        .scratch(project, backends, sink + "\nverify")
        .sharedIf(executor.cluster().isPresent());
  }

  private static Duration since(long start) {
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
