package dev.tidemark.pipelines.transform;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.run.DetachedFlow;
import dev.tidemark.engine.run.DetachedRun;
import dev.tidemark.engine.run.JobStart;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.jspecify.annotations.Nullable;

/**
 * Builds one Beam pipeline for a whole run, which needs no launcher. Each wave has the steps of a
 * {@link JobPipeline}, and begins when the wave before it has ended. A failure keeps the waves
 * before it, and makes the job fail after the last flow.
 */
public final class DetachedPipeline {
  private DetachedPipeline() {}

  public static String nameOf(DetachedRun run) {
    return JobPipeline.jobName(run.run().id());
  }

  public static Pipeline of(DetachedRun run, FatalError fatal, PipelineOptions options) {
    Pipeline pipeline = Pipeline.create(options);
    PCollection<Void> done = null;
    for (DetachedFlow flow : run.flows()) {
      String name = flow.flow().mainKey();
      for (int wave = 0; wave < flow.waves().size(); wave++) {
        done = pipeline.apply(name + " wave " + (wave + 1), new LoadWave(flow, wave, done));
      }
      done =
          pipeline.apply(
              name + " result",
              new FailOnErrors(nothing -> flow.end(), fatal, requireNonNull(done)));
    }
    return pipeline;
  }

  private static final class LoadWave extends PTransform<PBegin, PCollection<Void>> {
    private static final long serialVersionUID = 1;

    private final DetachedFlow flow;
    private final int wave;
    private final transient @Nullable PCollection<Void> earlier;

    LoadWave(DetachedFlow flow, int wave, @Nullable PCollection<Void> earlier) {
      this.flow = flow;
      this.wave = wave;
      this.earlier = earlier;
    }

    @Override
    public PCollection<Void> expand(PBegin begin) {
      PCollection<JobStart> start =
          begin
              .apply(new RunAfter(earlier))
              .apply("BeginWave", ParDo.of(new BeginWave(flow, wave)))
              .setCoder(SerializableCoder.of(JobStart.class));
      return JobPipeline.load(start, new JobHandle(flow.waves().get(wave)), null);
    }
  }

  static final class BeginWave extends DoFn<byte[], JobStart> {
    private static final long serialVersionUID = 1;

    private final DetachedFlow flow;
    private final int wave;

    BeginWave(DetachedFlow flow, int wave) {
      this.flow = flow;
      this.wave = wave;
    }

    @ProcessElement
    public void process(OutputReceiver<JobStart> out) {
      WorkerFunction.call(wave, number -> flow.beginWave(number).stream().toList())
          .forEach(out::output);
    }
  }
}
