package dev.tidemark.pipelines.transform;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;

/**
 * Runs a closing step after an earlier part of the pipeline, and fails the job if that step returns
 * errors. The failure has a step of its own, so a runner that retries it repeats no part of the
 * load.
 */
public final class FailOnErrors extends PTransform<PBegin, PCollection<Void>> {
  private static final long serialVersionUID = 1;

  private final Fn closing;
  private final transient PCollection<Void> earlier;

  public FailOnErrors(
      WorkerFunction<String, List<Problem>> step, FatalError fatal, PCollection<Void> earlier) {
    closing = new Fn(step, fatal);
    this.earlier = earlier;
  }

  @Override
  public PCollection<Void> expand(PBegin begin) {
    return begin.apply(new RunAfter(earlier)).apply(ParDo.of(closing));
  }

  static final class Fn extends DoFn<byte[], Void> {
    private static final long serialVersionUID = 1;

    private final WorkerFunction<String, List<Problem>> step;
    private final FatalError fatal;

    Fn(WorkerFunction<String, List<Problem>> step, FatalError fatal) {
      this.step = step;
      this.fatal = fatal;
    }

    @ProcessElement
    public void process() {
      List<Problem> errors = WorkerFunction.call("", step);
      if (!errors.isEmpty()) {
        throw fatal.of(new TidemarkException(errors));
      }
    }
  }
}
