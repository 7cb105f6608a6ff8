package dev.tidemark.beam;

import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.read.StagedSplit;
import dev.tidemark.engine.run.ExternalLoad;
import dev.tidemark.pipelines.transform.FailOnErrors;
import dev.tidemark.pipelines.transform.FatalError;
import dev.tidemark.pipelines.transform.GatherResults;
import dev.tidemark.pipelines.transform.JobHandle;
import dev.tidemark.pipelines.transform.JobPipeline;
import dev.tidemark.project.ExternalFlows;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.TypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PInput;
import org.jspecify.annotations.Nullable;

/** Waits for a read, its writes and any signals, and then applies the steps of a commit. */
record CommitRows(PInput input, List<StagedWrite> writes, List<PCollection<?>> signals) {
  PCollection<Void> apply() {
    Pipeline pipeline = input.getPipeline();
    IncrementalRead read = input instanceof IncrementalRead given ? given : null;
    requireUsable(read);
    ExternalLoad load = loadOf(read);
    PipelineLoads.of(pipeline).add(load);
    load.check();

    PCollectionList<GatherResults.Part<JobPlans.Planned, StagedSplit>> parts =
        PCollectionList.of(
            asParts(EmitPlan.apply(pipeline, load.job().flow().mainKey()), "Plan", new AsInput()));
    if (read != null) {
      parts = parts.and(asParts(read.splits(), "Splits", new AsResult()));
    }
    for (StagedWrite write : writes) {
      parts = parts.and(asParts(write.receipts(), write.target().key(), new AsResult()));
    }
    for (int i = 0; i < signals.size(); i++) {
      parts = parts.and(signals.get(i).apply("Signal" + (i + 1), new AwaitSignal()));
    }
    PCollection<GatherResults.Results<JobPlan, StagedSplit>> staged =
        parts
            .apply(Flatten.pCollections())
            .apply(new GatherResults<>())
            .apply("CheckResults", ParDo.of(new CheckResults()))
            .setCoder(GatherResults.resultsCoder());
    PCollection<Void> done = JobPipeline.commit(staged, new JobHandle(load.job()));
    return pipeline.apply(
        "ReportResult", new FailOnErrors(nothing -> load.detached().end(), FatalError.PLAIN, done));
  }

  private void requireUsable(@Nullable IncrementalRead read) {
    if (read == null && !(input instanceof PBegin)) {
      throw TidemarkException.usage(
          "TidemarkIO.commit() was applied to a collection",
          "apply it to the IncrementalRead, or to the pipeline if there is no watermark to move");
    }
    if (writes.isEmpty() && (read == null || signals.isEmpty())) {
      throw TidemarkException.usage(
          "TidemarkIO.commit() has no write, so the rows would go nowhere",
          "give it the writes; or apply it to a read, and wait for another sink with after()");
    }
    if (signals.stream().anyMatch(signal -> signal.isBounded() != PCollection.IsBounded.BOUNDED)) {
      throw TidemarkException.usage(
          "a commit cannot wait for an unbounded collection", "give after() a bounded one");
    }
    if (writes.stream().distinct().count() < writes.size()) {
      throw TidemarkException.usage("a commit was given one write twice", "give each write once");
    }
  }

  private ExternalLoad loadOf(@Nullable IncrementalRead read) {
    PipelineLoads.Source source = read == null ? null : read.source();
    ExternalFlows project = source == null ? writes.get(0).target().project() : source.project();
    List<ExternalFlows.Target> targets = new ArrayList<>();
    for (StagedWrite write : writes) {
      PipelineLoads.Target target = write.target();
      if (!project.isOfSameProject(target.project())) {
        throw target
            .settings()
            .error(
                ErrorCode.CONFLICT,
                target.key() + " is of another project than the rest of its commit",
                "declare all the connections of a commit in one project");
      }
      if (source != null && source.key().equals(target.key())) {
        throw target
            .settings()
            .error(
                ErrorCode.CONFLICT,
                target.key() + " is both read and written by one commit",
                "write to another entity");
      }
      targets.add(needsDistinctKeys(target, source) ? withDistinctKeys(target) : target.spec());
    }
    return source == null
        ? project.commit(List.of(), null, targets)
        : project.commit(List.of(source.spec()), source.columns(), targets);
  }

  /** Whether nothing says which of two rows with one key should win. */
  private static boolean needsDistinctKeys(
      PipelineLoads.Target target, PipelineLoads.@Nullable Source source) {
    WriteSpec write = target.spec().write();
    boolean hasCursor =
        Optional.ofNullable(source)
            .flatMap(read -> read.spec().input().cursor())
            .flatMap(target.spec().columns()::find)
            .filter(column -> column.kind() != TypeKind.TEXT)
            .isPresent();
    return write.strategy().isKeyed()
        && !hasCursor
        && !write.options().has(WriteSpec.ORDER_BY)
        && !write.options().has(WriteSpec.DUPLICATES);
  }

  private static ExternalFlows.Target withDistinctKeys(PipelineLoads.Target target) {
    EntitySettings settings = target.settings().with(Map.of("duplicates", "fail"));
    return target.project().target(settings.key(), settings.given(), target.spec().columns());
  }

  private static <T> PCollection<GatherResults.Part<JobPlans.Planned, StagedSplit>> asParts(
      PCollection<T> values,
      String name,
      DoFn<? super T, GatherResults.Part<JobPlans.Planned, StagedSplit>> fn) {
    return values.apply(name, ParDo.of(fn)).setCoder(GatherResults.partCoder());
  }

  static final class AsInput
      extends DoFn<JobPlans.Planned, GatherResults.Part<JobPlans.Planned, StagedSplit>> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(ProcessContext context) {
      context.output(GatherResults.Part.ofInput(context.element()));
    }
  }

  static final class AsResult
      extends DoFn<StagedSplit, GatherResults.Part<JobPlans.Planned, StagedSplit>> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(ProcessContext context) {
      context.output(GatherResults.Part.ofResult(context.element()));
    }
  }

  /** Emits nothing, and is complete when its input is. */
  static final class AwaitSignal
      extends PTransform<
          PCollection<?>, PCollection<GatherResults.Part<JobPlans.Planned, StagedSplit>>> {
    private static final long serialVersionUID = 1;

    @Override
    public PCollection<GatherResults.Part<JobPlans.Planned, StagedSplit>> expand(
        PCollection<?> signal) {
      return StageRows.inGlobalWindow(asParts(signal, "Drop", new Drop()));
    }
  }

  static final class Drop extends DoFn<Object, GatherResults.Part<JobPlans.Planned, StagedSplit>> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process() {
      // Only the end of the signal matters.
    }
  }

  static final class CheckResults
      extends DoFn<
          GatherResults.Results<JobPlans.Planned, StagedSplit>,
          GatherResults.Results<JobPlan, StagedSplit>> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void process(ProcessContext context) {
      JobPlans.Planned planned = context.element().input();
      planned
          .load()
          .collect(planned.plan(), context.element().results())
          .ifPresent(all -> context.output(new GatherResults.Results<>(planned.plan(), all)));
    }
  }
}
