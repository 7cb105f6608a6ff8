package dev.tidemark.project;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.engine.cursor.ModifiedTimeConfig;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.CommitGroup;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.sql.PipelineSpec;
import dev.tidemark.sql.QueryAnalyser;
import dev.tidemark.sql.SqlQuery;
import dev.tidemark.sql.SqlWatermarkBounds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Groups outputs into flows, and refuses the combinations that would lose or double rows. */
final class FlowBuilder {
  private final Map<EntityKey, ReadSpec> reads;
  private final ProblemCollector problems;
  private final Set<Problem> warnings = new LinkedHashSet<>();

  FlowBuilder(Map<EntityKey, ReadSpec> reads, ProblemCollector problems) {
    this.reads = reads;
    this.problems = problems;
  }

  List<Problem> warnings() {
    return List.copyOf(warnings);
  }

  /** Analyses the pipelines and makes their flows. It throws every error of the project so far. */
  List<Flow> build(List<PipelineSpec> pipelines, RunIdentity run, Extensions extensions) {
    Map<String, List<WriteSpec>> byConnector =
        pipelines.stream()
            .flatMap(pipeline -> pipeline.sinks().stream())
            .collect(Collectors.groupingBy(write -> write.connection().connector()));
    List<FlowOutput> outputs = new ArrayList<>();
    try (QueryAnalyser analyser = new QueryAnalyser(run)) {
      for (PipelineSpec pipeline : pipelines) {
        SqlQuery query =
            problems.attempt(() -> analyser.analyse(pipeline)).flatMap(found -> found).orElse(null);
        if (query == null || !reads.keySet().containsAll(query.sources())) {
          continue;
        }
        for (WriteSpec write : pipeline.sinks()) {
          String connector = write.connection().connector();
          List<WriteSpec> all = requireNonNull(byConnector.get(connector));
          outputs.add(
              new FlowOutput(
                  query, extensions.connector(connector).orElseThrow().coordinate(write, all)));
        }
      }
    }
    List<Flow> flows = group(outputs);
    problems.throwIfAny();
    pipelines.forEach(pipeline -> refuseUnusedChecks(pipeline, flows));
    problems.throwIfAny();
    return flows;
  }

  private void refuseUnusedChecks(PipelineSpec pipeline, List<Flow> flows) {
    if (pipeline.checks().isEmpty()) {
      return;
    }
    boolean runs = flows.stream().anyMatch(flow -> flow.pipelines().contains(pipeline.name()));
    for (DataCheck check : pipeline.checks()) {
      if (check.appliesToSlice() ? !runs : pipeline.sinks().isEmpty()) {
        problems.add(
            ErrorCode.CONFLICT,
            "the pipeline "
                + Problem.quote(pipeline.name())
                + " has no sink, so this check would never run",
            check.options().place(),
            "move the check to a pipeline that has one");
      }
    }
  }

  private List<Flow> group(List<FlowOutput> outputs) {
    List<Flow> waiting = new ArrayList<>();
    Map<Object, List<FlowOutput>> byTie = new HashMap<>();
    for (FlowOutput output : outputs) {
      tiesOf(output)
          .forEach(tie -> byTie.computeIfAbsent(tie, absent -> new ArrayList<>()).add(output));
    }
    IdentityHashMap<FlowOutput, Integer> rest = new IdentityHashMap<>();
    outputs.forEach(output -> rest.put(output, rest.size()));
    for (FlowOutput output : outputs) {
      if (rest.remove(output) != null) {
        waiting.add(flow(takeGroup(output, byTie, rest)));
      }
    }
    Set<String> unwritten =
        outputs.stream().map(FlowOutput::key).collect(Collectors.toCollection(HashSet::new));
    List<Flow> ordered = new ArrayList<>();
    while (!waiting.isEmpty()) {
      int ready =
          IntStream.range(0, waiting.size())
              .filter(i -> Collections.disjoint(unwritten, waiting.get(i).keys()))
              .findFirst()
              .orElse(0);
      Flow next = waiting.remove(ready);
      next.outputs().forEach(output -> unwritten.remove(output.key()));
      ordered.add(next);
    }
    return ordered;
  }

  /** Outputs commit together if they share a pipeline, a source or a commit group. */
  private static Stream<Object> tiesOf(FlowOutput output) {
    return Stream.<List<?>>of(
            List.of("pipeline " + output.query().name()),
            output.query().sources(),
            output.write().commitGroup().map(group -> "group " + group.name()).stream().toList())
        .flatMap(List::stream);
  }

  /**
   * Returns an output and all that are tied to it.
   *
   * @param rest the place in the project of each output that is in no group yet
   */
  private static List<FlowOutput> takeGroup(
      FlowOutput first, Map<Object, List<FlowOutput>> byTie, Map<FlowOutput, Integer> rest) {
    List<FlowOutput> group = new ArrayList<>(List.of(first));
    for (int i = 0; i < group.size(); i++) {
      List<FlowOutput> tied =
          tiesOf(group.get(i))
              .flatMap(tie -> byTie.getOrDefault(tie, List.of()).stream())
              .filter(rest::containsKey)
              .sorted(Comparator.comparingInt(output -> requireNonNull(rest.get(output))))
              .toList();
      tied.stream().filter(output -> rest.remove(output) != null).forEach(group::add);
    }
    return group;
  }

  private static int rankOf(FlowOutput output) {
    return output.write().commitGroup().map(CommitGroup::rank).orElse(0);
  }

  /**
   * A child is planned and read before its parent, whose read then has every row that it refers to.
   */
  private Flow flow(List<FlowOutput> outputs) {
    Flow flow =
        new Flow(
            outputs.stream()
                .sorted(Comparator.comparingInt(FlowBuilder::rankOf).reversed())
                .flatMap(output -> output.query().sources().stream())
                .distinct()
                .map(entity -> input(entity, outputs))
                .toList(),
            outputs.stream()
                .sorted(
                    Comparator.comparing((FlowOutput output) -> !output.has(Capability.CONSTRAINTS))
                        .thenComparingInt(FlowBuilder::rankOf))
                .toList());
    flow.outputs().forEach(output -> check(flow, output));
    problems.check(flow::checkWriteStrategies);
    return flow;
  }

  private FlowInput input(EntityKey entity, List<FlowOutput> outputs) {
    ReadSpec read = requireNonNull(reads.get(entity));
    List<SqlWatermarkBounds> declared =
        outputs.stream()
            .flatMap(output -> output.query().withRefs().stream())
            .flatMap(query -> Stream.ofNullable(((SqlQuery) query).bounds().get(entity)))
            .toList();
    FlowInput input = new FlowInput(read, declared.isEmpty() ? null : declared.get(0));
    if (input.cursor().isEmpty() && !read.sync().isAuto()) {
      problems.check(read.sync()::requireNoCursorSettings);
    }
    if (input.usesModifiedTime() && declared.isEmpty()) {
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
    SqlQuery query = (SqlQuery) output.query();
    if (flow.keys().contains(output.key())) {
      problems.add(
          ErrorCode.CONFLICT,
          output.key() + " is both read and written by pipelines that run together",
          write.place(),
          "use ref() to build on another pipeline's rows, or write to another entity");
    }
    List<FlowInput> increments = flow.incrementalInputsOf(output);

    boolean aggregates = !increments.isEmpty() && query.aggregates() && write.strategy().isKeyed();
    if (aggregates
        || increments.size() > 1
        || increments.stream().anyMatch(input -> query.looksUp(input.key()))) {
      warnings.add(
          new Problem(
              ErrorCode.SLICE_ONLY,
              Problem.quote(query.name())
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
