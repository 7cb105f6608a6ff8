package dev.tidemark.pipelines.verify;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.engine.commit.Committer;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.engine.log.ChangeLogCoordinator;
import dev.tidemark.engine.plan.LoadMetadata;
import dev.tidemark.engine.plan.SourceVisibility;
import dev.tidemark.engine.plan.VisibilityValidator;
import dev.tidemark.engine.plan.VisibilityValidator.Purpose;
import dev.tidemark.engine.run.AutoModeResolver;
import dev.tidemark.engine.run.EntityLeases;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.state.EntityState;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares sinks with their sources, and mends them. */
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
   * Compares one sink, while no run can change it.
   *
   * @param shown how many keys of each kind to spell out
   */
  public VerifyResult verify(Flow written, FlowOutput output, boolean repairs, int shown) {
    long start = System.nanoTime();
    new ComparisonPlanner(backends, written, output).input();
    String prefix = project.run().id() + "-" + ++count;
    ScratchFolder scratch = scratch(output.key());
    EntityLeases leases =
        new EntityLeases(backends, written.keys(), "verify " + project.run().id());
    try (leases) {
      if (repairs) {
        new Committer(backends, listener, project.writes()).recover(written.keys());
      }
      Flow flow = new AutoModeResolver(backends, listener).resolve(written);
      ComparisonPlanner planner = new ComparisonPlanner(backends, flow, output);
      EntityState state = backends.states(flow.keys()).get(flow.inputs().indexOf(planner.input()));
      if (state.intent() != null) {
        throw ComparisonPlanner.refused(
            output, "a commit is open", "run first, or add --repair; either finishes it");
      }
      try {
        return compare(
            flow,
            new ComparisonSplitReader(backends, planner.of(state), scratch, prefix),
            state,
            repairs,
            shown,
            start);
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
    List<StagingReceipt> files =
        new ArrayList<>(
            results.stream().flatMap(result -> Stream.ofNullable(result.file())).toList());
    if (!files.isEmpty()) {
      Optional.ofNullable(waiting(flow, reader, state, results.size())).ifPresent(files::add);
    }
    try (Source source = backends.source(comparison.input().read())) {
      visibility.requireUnchanged(source, comparison.input().read());
    }
    Path work = reader.scratch().localFolder().resolve("work");
    try (KeyDifferences differences =
        new KeyDifferences(
            comparison,
            files.stream().map(file -> reader.scratch().fetch(file, work)).toList(),
            executor.workers(),
            work)) {
      differences.keys("repeated", 1).first().stream()
          .findFirst()
          .ifPresent(
              key -> {
                throw ComparisonPlanner.refused(
                    comparison.output(),
                    "the key ("
                        + String.join(", ", comparison.keys())
                        + ") = "
                        + Problem.quote(String.join(", ", key))
                        + " is in more than one row of the source",
                    "verify a sink that has one row for each of the source's");
              });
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
      RowCounts counts =
          new SinkRepairer(reader, state, project.run(), reader.prefix(), listener)
              .apply(differences, results.stream().map(ComparisonSplit.Result::narrowed).toList());
      return result.mended(counts, since(start));
    }
  }

  /** Rows that are hidden from the user would look deleted, or on the target's side, missing. */
  private SourceVisibility checkVisibility(Comparison comparison, boolean repairs) {
    try (Source target = backends.source(comparison.target())) {
      target
          .rowFilter()
          .ifPresent(
              filter ->
                  listener.warn(
                      new Problem(
                          ErrorCode.ROWS_FILTERED,
                          comparison.output().key()
                              + " is filtered by "
                              + filter.cause()
                              + ", so its hidden rows are not compared",
                          comparison.output().write().place(),
                          filter.fix())));
    }
    Purpose purpose =
        repairs && comparison.input().followsLog() ? Purpose.LOG_REPAIR : Purpose.VERIFY;
    try (Source source = backends.source(comparison.input().read())) {
      return new VisibilityValidator(
              new LoadMetadata(backends),
              comparison.input(),
              comparison.output(),
              purpose,
              false,
              listener::warn)
          .check(source, source.describe(), comparison.projection());
    }
  }

  /** With no watermark, rows that a check has held back look like any other difference. */
  private static boolean mayHoldRowsBack(Comparison comparison) {
    return !comparison.input().isIncremental() && comparison.output().isChecked();
  }

  private static String fixOf(Comparison comparison) {
    String pipeline = comparison.output().query().name();
    return mayHoldRowsBack(comparison)
        ? "use " + Problem.command("run", pipeline) + ", which reads it all and checks it"
        : "run "
            + Problem.command("verify", "--repair", pipeline)
            + ", which mends just those keys";
  }

  private static void requireNothingHeldBack(Comparison comparison) {
    if (mayHoldRowsBack(comparison)) {
      throw new TidemarkException(
          ErrorCode.DIFFERS,
          comparison.output().key()
              + " differs from its source, and a repair could write rows that its checks hold back",
          comparison.output().write().place(),
          fixOf(comparison));
    }
  }

  private @Nullable StagingReceipt waiting(
      Flow flow, ComparisonSplitReader reader, EntityState state, int unit) {
    Comparison comparison = reader.comparison();
    PendingRowFinder waiting = new PendingRowFinder(backends, flow, comparison, state);
    ChangeLogCoordinator logs =
        new ChangeLogCoordinator(
            project, backends, listener, key -> scratch(comparison.output().key()));
    try (RowChecksumFile sums =
        new RowChecksumFile(comparison, reader.scratch(), reader.prefix(), unit)) {
      if (comparison.due() != null) {
        waiting.inOverlap(comparison.due().cursor(), sums);
      } else if (comparison.input().followsLog()) {
        Flow own = new Flow(List.of(comparison.input()), flow.outputsOf(comparison.input()));
        waiting.inLog(
            Optional.ofNullable(logs.backlogs(own, List.of(state)).get(state.key()))
                .orElseThrow(
                    () ->
                        ComparisonPlanner.refused(
                            comparison.output(),
                            "its snapshot has not reached every sink",
                            "run first")),
            sums);
      }
      return sums.finish();
    }
  }

  private ScratchFolder scratch(String sink) {
    return new ScratchFolder(
        project
            .directory()
            .resolve(".tidemark/scratch/" + Identifiers.digest(sink + "\nverify"))
            .toString());
  }

  private static Duration since(long start) {
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
