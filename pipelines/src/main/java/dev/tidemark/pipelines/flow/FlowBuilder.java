package dev.tidemark.pipelines.flow;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Place;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.Problems;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.core.project.Project;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.Sync;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.pipelines.slice.FileTimes;
import dev.tidemark.sql.Query;
import dev.tidemark.sql.SqlBounds;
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
  private final Problems problems;
  private final Set<Problem> warnings = new LinkedHashSet<>();

  FlowBuilder(Project project, Problems problems) {
    this.project = project;
    this.problems = problems;
  }

  List<Problem> warnings() {
    return List.copyOf(warnings);
  }

  List<Flow> build(List<Output> outputs) {
    List<Flow> waiting = new ArrayList<>();
    List<Output> rest = new ArrayList<>(outputs);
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
  private static List<Output> takeGroup(List<Output> rest) {
    List<Output> group = new ArrayList<>(List.of(rest.remove(0)));
    for (int i = 0; i < group.size(); i++) {
      Query query = group.get(i).query();
      Predicate<Output> tied =
          other ->
              other.query().name().equals(query.name())
                  || query.sources().stream().anyMatch(other::reads);
      group.addAll(rest.stream().filter(tied).toList());
      rest.removeIf(tied);
    }
    return group;
  }

  private Flow flow(List<Output> outputs) {
    Flow flow =
        new Flow(
            outputs.stream()
                .flatMap(output -> output.query().sources().stream())
                .distinct()
                .map(entity -> input(entity, outputs))
                .toList(),
            outputs.stream().sorted(Comparator.comparing(output -> !output.isTable())).toList());
    flow.outputs().forEach(output -> check(flow, output));
    Pairing.check(flow, problems);
    return flow;
  }

  private Input input(EntityKey entity, List<Output> outputs) {
    ReadSpec read = requireNonNull(project.reads().get(entity));
    List<SqlBounds> declared =
        outputs.stream()
            .flatMap(output -> output.query().withRefs().stream())
            .flatMap(query -> Stream.ofNullable(query.bounds().get(entity)))
            .toList();
    Input input = new Input(read, declared.isEmpty() ? null : declared.get(0));
    if (input.cursor().isEmpty() && !read.sync().isAuto()) {
      problems.check(read.sync()::requireNoCursorSettings);
    }
    if (input.goesByModifiedTime() && declared.isEmpty()) {
      problems.check(() -> FileTimes.of(input));
    }
    for (SqlBounds bounds : declared) {
      if (read.sync().options().has(Sync.MODE)) {
        problems.add(
            Code.CONFLICT,
            entity
                + " has both watermark() here and 'sync.mode' at "
                + read.sync().options().placeOf(Sync.MODE),
            bounds.place(),
            "keep one of the two forms");
      } else if (!bounds.sameAs(declared.get(0))) {
        problems.add(
            Code.CONFLICT,
            entity + " has one watermark, but other bounds here than at " + declared.get(0).place(),
            bounds.place(),
            "write the same comparison in both, or put it in one pipeline that both ref()");
      }
    }
    return input;
  }

  private void check(Flow flow, Output output) {
    WriteSpec write = output.write();
    Query query = output.query();
    if (flow.keys().contains(output.key())) {
      problems.add(
          Code.CONFLICT,
          output.key() + " is both read and written by pipelines that run together",
          write.place(),
          "use ref() to build on another pipeline's rows, or write to another entity");
    }
    List<Input> increments = flow.incrementsOf(output);

    boolean aggregates = !increments.isEmpty() && query.aggregates() && write.strategy().isKeyed();
    if (aggregates
        || increments.size() > 1
        || increments.stream().anyMatch(input -> query.looksUp(input.key()))) {
      warnings.add(
          new Problem(
              Code.SLICE_ONLY,
              Problem.show(query.name())
                  + (aggregates ? " aggregates " : " joins ")
                  + increments.stream()
                      .map(input -> input.key().toString())
                      .collect(joining(" and "))
                  + ", so only the rows of each slice take part",
              Place.of(query.file()),
              "if it needs all rows, load them into a table first and read that in full"));
    }
  }
}
