package dev.tidemark.direct;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.not;

import dev.tidemark.pipelines.flow.LoadedProject;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.JobRequest;
import dev.tidemark.pipelines.job.ScratchFolder;
import dev.tidemark.pipelines.job.WorkerEnvironment;
import dev.tidemark.pipelines.transform.JobPipeline;
import dev.tidemark.testing.PostgresServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.util.construction.PipelineTranslation;
import org.junit.jupiter.api.Test;

class GraphTest extends MirrorTest {
  static Job firstJob(Path folder) {
    LoadedProject workspace = LoadedProject.load(folder, Map.of(), Clock.systemUTC());
    return new Job(
        workspace.run(),
        1,
        workspace.flows().get(0),
        new JobRequest(1, false, null, Map.of(), Map.of()),
        Backends.of(workspace.project()),
        new WorkerEnvironment(2, true, new ScratchFolder(folder.toString()), List.of()),
        List.of(0L));
  }

  private Pipeline pipeline() throws IOException {
    Job job = firstJob(folder);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(job);
    }
    assertThat(
        bytes.toString(UTF_8),
        allOf(containsString("127.0.0.1"), not(containsString(PostgresServer.PASSWORD))));
    return JobPipeline.of(job, new DirectRunnerAdapter(true).open(List.of(), 2).options());
  }

  @Test
  void theGraphReadsLikeTheDiagramAndHoldsNoPassword() throws IOException {
    List<String> steps = new ArrayList<>();
    Pipeline pipeline = pipeline();

    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public CompositeBehavior enterCompositeTransform(TransformHierarchy.Node node) {
            if (!node.isRootNode()
                && node.getFullName().matches("[^/]+")
                && !node.getFullName().startsWith("View")) {
              steps.add(node.getFullName());
            }
            return CompositeBehavior.ENTER_TRANSFORM;
          }
        });

    assertThat(
        steps,
        contains(
            "ReadWatermark",
            "PlanSlices",
            "ReadSlices",
            "RecordIntent",
            "MergeSink dst.copy",
            "AppendSink lake.log",
            "CommitWatermark"));
    assertThat(
        PipelineTranslation.toProto(pipeline).getRequirementsList(),
        hasItem("beam:requirement:pardo:splittable_dofn:v1"));
  }
}
