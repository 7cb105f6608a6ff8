package dev.tidemark.api;

import static dev.tidemark.spi.problem.TidemarkException.usage;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.engine.job.JobRequest;
import dev.tidemark.engine.run.FlowLauncher;
import dev.tidemark.engine.run.RunOptions;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.project.PipelineIndex;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.sql.PipelineSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * What a run is asked to load. It is immutable, and each method stands for a flag of {@code
 * tidemark run}.
 *
 * <pre>{@code
 * RunRequest backfill = RunRequest.of("orders").untilCaughtUp().withParallelSlices(8);
 * }</pre>
 */
public final class RunRequest {
  private List<String> pipelines = List.of();
  private List<String> selectors = List.of();
  private Map<String, String> variables = Map.of();
  private List<String> beamOptions = List.of();
  private boolean untilCaughtUp;
  private @Nullable Integer maxSlices;
  private int parallelSlices = 1;
  private boolean fullRefresh;
  private JobRequest.@Nullable Range range;
  private boolean failFast;
  private boolean detached;

  private RunRequest() {}

  /** Every pipeline, with one slice of each entity. */
  public static RunRequest all() {
    return new RunRequest();
  }

  /**
   * Some pipelines, mirrors or mirrored tables, and the pipelines that commit together with them.
   * With no name, it is every pipeline.
   */
  public static RunRequest of(String... pipelines) {
    return all().with(copy -> copy.pipelines = List.of(pipelines));
  }

  /**
   * Chooses the pipelines that match selectors such as {@code tag:daily}, beside any that are
   * named.
   */
  public RunRequest withSelectors(String... chosen) {
    return with(copy -> copy.selectors = List.of(chosen));
  }

  /** Gives values for {@code var()}, which win over the project's own. */
  public RunRequest withVariables(Map<String, String> values) {
    return with(copy -> copy.variables = Map.copyOf(values));
  }

  /** Gives options to the Beam runner, each as {@code --name=value}. */
  public RunRequest withBeamOptions(String... options) {
    return with(copy -> copy.beamOptions = List.of(options));
  }

  /** Loads slice after slice, up to the highest cursor that each source had at the start. */
  public RunRequest untilCaughtUp() {
    return with(copy -> copy.untilCaughtUp = true);
  }

  /** Loads at most this many slices of each entity, as {@code --max-runs} does. */
  public RunRequest withMaxSlices(int slices) {
    return with(copy -> copy.maxSlices = slices);
  }

  /** Reads this many slices in one job. */
  public RunRequest withParallelSlices(int slices) {
    return with(copy -> copy.parallelSlices = slices);
  }

  /** Ignores the stored state, loads every row, and saves the new state. */
  public RunRequest withFullRefresh() {
    return with(copy -> copy.fullRefresh = true);
  }

  /** Loads the cursor values from one to the other again, both included. The watermark stays. */
  public RunRequest withRange(String from, String to) {
    return with(copy -> copy.range = new JobRequest.Range(from, to));
  }

  /** Skips the remaining flows after one has failed. */
  public RunRequest withFailFast() {
    return with(copy -> copy.failFast = true);
  }

  /** For {@code --detach}, which needs a cluster runner. This method is not public API. */
  @Internal
  public RunRequest detached() {
    return with(copy -> copy.detached = true);
  }

  private RunRequest with(Consumer<RunRequest> change) {
    RunRequest copy = new RunRequest();
    copy.pipelines = pipelines;
    copy.selectors = selectors;
    copy.variables = variables;
    copy.beamOptions = beamOptions;
    copy.untilCaughtUp = untilCaughtUp;
    copy.maxSlices = maxSlices;
    copy.parallelSlices = parallelSlices;
    copy.fullRefresh = fullRefresh;
    copy.range = range;
    copy.failFast = failFast;
    copy.detached = detached;
    change.accept(copy);
    return copy;
  }

  Map<String, String> variables() {
    return variables;
  }

  List<String> beamOptions() {
    return beamOptions;
  }

  boolean isDetached() {
    return detached;
  }

  boolean failsFast() {
    return failFast;
  }

  /** Refuses a request that contradicts itself. */
  RunOptions options() {
    if ((maxSlices != null && maxSlices < 1)
        || parallelSlices < 1
        || parallelSlices > FlowLauncher.MAX_PARALLEL_SLICES) {
      throw usage(
          "a number of slices is out of range",
          "give --max-runs at least 1, and --parallel-slices from 1 to "
              + FlowLauncher.MAX_PARALLEL_SLICES);
    }
    if (range != null
        && (fullRefresh || untilCaughtUp || maxSlices != null || parallelSlices > 1)) {
      throw usage(
          "--from and --to load one range, and leave the watermark alone",
          "drop --full-refresh, --until-caught-up, --max-runs and --parallel-slices");
    }
    int slices = requireNonNullElse(maxSlices, untilCaughtUp ? Integer.MAX_VALUE : parallelSlices);
    return new RunOptions(slices, maxSlices != null, parallelSlices, fullRefresh, range);
  }

  /** The flows of a project that this request chooses. */
  PipelineIndex.Selection select(LoadedProject project) {
    List<String> chosen = new ArrayList<>(pipelines);
    Map<String, List<String>> bySelector = new LinkedHashMap<>();
    for (PipelineSpec pipeline : project.pipelines()) {
      pipeline
          .tags()
          .forEach(
              tag ->
                  bySelector
                      .computeIfAbsent("tag:" + tag, absent -> new ArrayList<>())
                      .add(pipeline.name()));
    }
    for (String selector : selectors) {
      if (!bySelector.containsKey(selector)) {
        throw usage(
            "--select " + Problem.quote(selector) + " matches no pipeline",
            bySelector.isEmpty()
                ? "add 'tags' in a file under pipelines/configs, and write tag:NAME"
                : NameSuggestions.among(selector, bySelector.keySet()));
      }
      chosen.addAll(bySelector.get(selector));
    }
    PipelineIndex.Selection selection = project.index().select(chosen);
    if (range != null && selection.failures().isEmpty()) {
      FlowLauncher.requireOneCursor(selection.flows());
    }
    return selection;
  }

  boolean choosesAll() {
    return pipelines.isEmpty() && selectors.isEmpty();
  }
}
