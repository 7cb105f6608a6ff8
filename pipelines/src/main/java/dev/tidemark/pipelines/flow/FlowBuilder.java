package dev.tidemark.pipelines.flow;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.ProblemCollector;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.core.project.Project;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.SyncOptions;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.pipelines.slice.ModifiedTimeConfig;
import dev.tidemark.sql.Query;
import dev.tidemark.sql.SqlWatermarkBounds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Groups outputs into flows, and refuses the combinations that would lose or double rows. */
final class FlowBuilder {
  private final Project project;
  private final ProblemCollector problems;
  private final Set<Problem> warnings = new LinkedHashSet<>();

  FlowBuilder(Project project, ProblemCollector problems) {
    this.project = project;
    this.problems = problems;
  }

  List<Problem> warnings() {
    return List.copyOf(warnings);
  }

  List<Flow> build(List<FlowOutput> outputs) {
    List<Flow> waiting = new ArrayList<>();
    List<FlowOutput> rest = new ArrayList<>(outputs);
    while (!rest.isEmpty()) {
      waiting.add(flow(takeGroup(rest)));
    }
    List<Flow> ordered = new ArrayList<>();
    while (!waiting.isEmpty()) {
      Flow next =
          waiting.stream()
              .filter(flow -> waiting.stream().noneMatch(flow::readsFrom))
              .findFirst()
              .orElse(waiting.get(0));
      waiting.remove(next);
      ordered.add(next);
    }
    return ordered;
  }

  /** Removes the first output, and all that a chain of shared sources ties to it. */
  private static List<FlowOutput> takeGroup(List<FlowOutput> rest) {
    List<FlowOutput> group = new ArrayList<>(List.of(rest.remove(0)));
    for (int i = 0; i < group.size(); i++) {
      Query query = group.get(i).query();
      Predicate<FlowOutput> tied =
          other ->
              other.query().name().equals(query.name())
                  || query.sources().stream().anyMatch(other::reads);
      group.addAll(rest.stream().filter(tied).toList());
      rest.removeIf(tied);
    }
    return group;
  }

  private Flow flow(List<FlowOutput> outputs) {
    Flow flow =
        new Flow(
            outputs.stream()
                .flatMap(output -> output.query().sources().stream())
                .distinct()
                .map(entity -> input(entity, outputs))
                .toList(),
            outputs.stream().sorted(Comparator.comparing(output -> !output.isTable())).toList());
    flow.outputs().forEach(output -> check(flow, output));
    WriteStrategyValidator.check(flow, problems);
    return flow;
  }

  private FlowInput input(EntityKey entity, List<FlowOutput> outputs) {
    ReadSpec read = requireNonNull(project.reads().get(entity));
    List<SqlWatermarkBounds> declared =
        outputs.stream()
            .flatMap(output -> output.query().withRefs().stream())
            .flatMap(query -> Stream.ofNullable(query.bounds().get(entity)))
            .toList();
    FlowInput input = new FlowInput(read, declared.isEmpty() ? null : declared.get(0));
    if (input.cursor().isEmpty() && !read.sync().isAuto()) {
      problems.check(read.sync()::requireNoCursorSettings);
    }
    if (input.goesByModifiedTime() && declared.isEmpty()) {
      problems.check(() -> ModifiedTimeConfig.of(input));
    }
    for (SqlWatermarkBounds bounds : declared) {
      if (read.sync().options().has(SyncOptions.MODE)) {
        problems.add(
            ErrorCode.CONFLICT,
            entity
                + " has both watermark() here and 'sync.mode' at "
                + read.sync().options().placeOf(SyncOptions.MODE),
            bounds.place(),
            "keep one of the two forms");
      } else if (!bounds.sameAs(declared.get(0))) {
        problems.add(
            ErrorCode.CONFLICT,
            entity + " has one watermark, but other bounds here than at " + declared.get(0).place(),
            bounds.place(),
            "write the same comparison in both, or put it in one pipeline that both ref()");
      }
    }
    return input;
  }

  private void check(Flow flow, FlowOutput output) {
    WriteSpec write = output.write();
    Query query = output.query();
    if (flow.keys().contains(output.key())) {
      problems.add(
          ErrorCode.CONFLICT,
          output.key() + " is both read and written by pipelines that run together",
          write.place(),
          "use ref() to build on another pipeline's rows, or write to another entity");
    }
    List<FlowInput> increments = flow.incrementsOf(output);

    boolean aggregates = !increments.isEmpty() && query.aggregates() && write.strategy().isKeyed();
    if (aggregates
        || increments.size() > 1
        || increments.stream().anyMatch(input -> query.looksUp(input.key()))) {
      warnings.add(
          new Problem(
              ErrorCode.SLICE_ONLY,
              Problem.show(query.name())
                  + (aggregates ? " aggregates " : " joins ")
                  + increments.stream()
                      .map(input -> input.key().toString())
                      .collect(joining(" and "))
                  + ", so only the rows of each slice take part",
              FileLine.of(query.file()),
              "if it needs all rows, load them into a table first and read that in full"));
    }
  }
}
