package dev.tidemark.direct;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.cli.ProjectFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Runs the manifest's own commands with no Kubernetes. Folders take the place of its volumes. */
class CronJobTest extends ProjectFixture {
  private final String manifest = Folders.read(Path.of("../../deploy/kubernetes/cronjob.yaml"));
  private final JsonNode job =
      new ObjectMapper()
          .valueToTree(new Load(LoadSettings.builder().build()).loadFromString(manifest))
          .at("/spec/jobTemplate/spec");

  private static void execute(Path directory, List<String> words)
      throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(words).directory(directory.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(output, process.waitFor(), is(0));
  }

  @Test
  void thePodGetsTheWholeProjectSoItsChecksRun(@TempDir Path archive) throws Exception {
    Path original = archive.resolve("original");
    Folders.write(original.resolve("project.yml"), "name: pod");
    Folders.write(original.resolve("connections.yml"), "lake: {connector: localfiles, root: lake}");
    Folders.write(original.resolve("passwords.env"), "PASSWORD=secret");
    Folders.write(original.resolve("lake/t.csv"), "id\n1\n1\n");
    Folders.write(
        original.resolve("pipelines/p.sql"),
        "INSERT INTO {{ sink('lake', 'u', strategy: 'replace') }} FROM {{ source('lake', 't',"
            + " format: 'csv') }}");
    Folders.write(original.resolve("pipelines/configs/p.yml"), "checks:\n  - unique: [id]\n");

    String pack = manifest.lines().filter(line -> line.contains(" tar ")).findFirst().orElseThrow();
    execute(original, List.of(pack.substring(1).strip().split(" ", -1)));
    List<String> unpack = new ArrayList<>();
    for (JsonNode word : job.at("/template/spec/initContainers/0/command")) {
      unpack.add(
          word.asText().equals("/project")
              ? folder.toString()
              : word.asText().replace("/archive/", archive + "/"));
    }
    execute(archive, unpack);

    tidemark("run").fails(1, "TM219", "pipelines/configs/p.yml");
    assertThat(Files.exists(folder.resolve("passwords.env")), is(false));
  }

  @Test
  void aRunThatNeverEndsDoesNotHoldBackAllLaterOnes() {
    assertThat(job.path("activeDeadlineSeconds").asInt(), is(greaterThan(0)));
  }
}
