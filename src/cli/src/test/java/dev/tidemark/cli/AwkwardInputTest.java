package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;

import dev.tidemark.testing.cli.ProjectFixture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Inputs that a careless algorithm takes quadratic or exponential time for. Each is so large that
 * such an algorithm would not end, so the timeout only keeps the build from hanging.
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class AwkwardInputTest extends ProjectFixture {
  private static final String SINK = "INSERT INTO {{ sink('lake', 't', strategy: 'replace') }} ";

  @BeforeEach
  void writeProject() {
    write("project.yml", "name: awkward");
    write(
        "connections.yml",
        "src: {connector: localfiles, root: in}\nlake: {connector: localfiles, root: lake}");
  }

  private void load(String format) {
    write("pipelines/t.sql", SINK + "FROM {{ source('src', 't', format: '" + format + "') }}");
  }

  @Test
  void aFieldOfMillionsOfDigitsArrivesAsItIs() {
    load("csv");
    write("in/t.csv", "id,n\n1," + "1234567890".repeat(450_000) + "\n");

    run();

    assertThat(
        parquet("lake", "SELECT n = repeat('1234567890', 450000) FROM files"), contains("true"));
  }

  @Test
  void jsonRowsThatEachHaveAnotherKeyAreRefusedByAStatedLimit() {
    load("json");
    write(
        "in/t.json",
        IntStream.range(0, 45_000).mapToObj(i -> "{\"k" + i + "\": 1}\n").collect(joining()));

    tidemark("run").fails(1, "limit");
  }

  @Test
  void fortyPipelinesMayEachUseTheLastOneTwice() {
    write("in/t.csv", "id,n\n1,1\n2,3\n");
    write("pipelines/p0.sql", "FROM {{ source('src', 't', format: 'csv') }}");
    for (int i = 1; i <= 40; i++) {
      write(
          "pipelines/p" + i + ".sql",
          "SELECT id, a.n + b.n AS n FROM # a JOIN # b USING (id)"
              .replace("#", "{{ ref('p" + (i - 1) + "') }}"));
    }
    write("pipelines/t.sql", SINK + "FROM {{ ref('p40') }}");

    run();

    assertThat(
        parquet("lake", "FROM files ORDER BY id"), contains("1|" + (1L << 40), "2|" + (3L << 40)));
  }
}
