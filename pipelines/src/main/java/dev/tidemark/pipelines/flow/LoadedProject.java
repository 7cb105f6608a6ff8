package dev.tidemark.pipelines.flow;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.connectors.files.SharedFolderDetector;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.NameSuggestions;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.ProblemCollector;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.DataCheck;
import dev.tidemark.core.project.PipelineSpec;
import dev.tidemark.core.project.Project;
import dev.tidemark.core.project.ProjectLoader;
import dev.tidemark.core.project.RunIdentity;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.sql.QueryAnalyser;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A project with its SQL analysed, which is all that can be known without connecting.
 *
 * @param flows each after those that write what it reads
 */
public record LoadedProject(
    RunIdentity run, Project project, List<Flow> flows, List<Problem> warnings) {
  /** Loads a project, or reports all of its errors together. */
  public static LoadedProject load(Path directory, Map<String, String> vars, Clock clock) {
    RunIdentity run = RunIdentity.start(clock);
    ProblemCollector problems = new ProblemCollector();
    Project project = ProjectLoader.load(directory, Connectors.ALL, vars, run, problems);
    List<FlowOutput> outputs = new ArrayList<>();
    List<WriteSpec> sinks =
        project.pipelines().stream().flatMap(pipeline -> pipeline.sinks().stream()).toList();
    try (QueryAnalyser analyser = new QueryAnalyser(run)) {
      for (PipelineSpec pipeline : project.pipelines()) {
        problems
            .attempt(() -> analyser.analyse(pipeline))
            .flatMap(query -> query)
            .filter(query -> project.reads().keySet().containsAll(query.sources()))
            .ifPresent(
                query ->
                    pipeline
                        .sinks()
                        .forEach(
                            write ->
                                outputs.add(
                                    new FlowOutput(
                                        query, SharedFolderDetector.among(write, sinks)))));
      }
    }
    FlowBuilder builder = new FlowBuilder(project, problems);
    List<Flow> flows = builder.build(outputs);
    problems.throwIfAny();
    project.pipelines().forEach(pipeline -> requireCheckable(pipeline, flows, problems));
    problems.throwIfAny();
    return new LoadedProject(
        run,
        project,
        flows,
        Stream.concat(project.warnings().stream(), builder.warnings().stream()).toList());
  }

  private static void requireCheckable(
      PipelineSpec pipeline, List<Flow> flows, ProblemCollector problems) {
    boolean runs = flows.stream().anyMatch(flow -> flow.pipelines().contains(pipeline.name()));
    for (DataCheck check : pipeline.checks()) {
      if (check.isOfSlice() ? !runs : pipeline.sinks().isEmpty()) {
        problems.add(
            ErrorCode.CONFLICT,
            "the pipeline "
                + Problem.show(pipeline.name())
                + " has no sink, so this check would never run",
            check.options().place(),
            "move the check to a pipeline that has one");
      }
    }
  }

  /** A project with no pipelines, which is enough to find its state. */
  public static Project stateOnly(Path directory) {
    return ProjectLoader.loadState(directory, Connectors.ALL);
  }

  /** The flows that hold any of these pipelines, or all of them if none is named. */
  public List<Flow> flowsOf(Collection<String> pipelines) {
    List<String> known = project.pipelines().stream().map(PipelineSpec::name).toList();
    for (String name : pipelines) {
      if (!known.contains(name)) {
        throw new TidemarkException(
            ErrorCode.UNKNOWN_NAME,
            "the project has no pipeline " + Problem.show(name),
            null,
            NameSuggestions.among(name, known));
      }
      if (flows.stream().noneMatch(flow -> flow.pipelines().contains(name))) {
        throw new TidemarkException(
            ErrorCode.USAGE,
            "the pipeline " + Problem.show(name) + " leads to no sink",
            null,
            "begin it with INSERT INTO {{ sink(...) }}, or ref() it from one that has a sink");
      }
    }
    return flows.stream()
        .filter(flow -> pipelines.isEmpty() || !Collections.disjoint(flow.pipelines(), pipelines))
        .toList();
  }

  /** Every sink, by key. */
  public Map<String, WriteSpec> writes() {
    return flows.stream()
        .flatMap(flow -> flow.outputs().stream())
        .collect(Collectors.toMap(FlowOutput::key, FlowOutput::write));
  }
}
