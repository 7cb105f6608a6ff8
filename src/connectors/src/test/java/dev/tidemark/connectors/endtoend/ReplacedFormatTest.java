package dev.tidemark.connectors.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.GcsStandIn;
import dev.tidemark.testing.cli.ProjectFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What {@code replace} does with the files that an entity has in other formats. */
class ReplacedFormatTest extends ProjectFixture {
  @BeforeEach
  void writeSource() {
    write("project.yml", "name: first");
    write("t.csv", "id,v\n1,a\n");
  }

  private void connect(String lake) {
    write(
        "connections.yml",
        "src: {connector: localfiles}\ntwin: {connector: localfiles, root: link}\nlake: {"
            + lake
            + "}");
  }

  private void replace(String pipeline, String connection, String options) {
    write(
        "pipelines/" + pipeline + ".sql",
        "INSERT INTO {{ sink('"
            + connection
            + "', 'out', strategy: 'replace', "
            + options
            + ") }} FROM {{ source('src', 't') }}");
  }

  private static List<String> suffixes(Stream<String> paths) {
    return paths
        .filter(path -> !path.contains("out/."))
        .map(path -> path.substring(path.lastIndexOf('.') + 1))
        .sorted()
        .toList();
  }

  private List<String> onDisk() {
    return suffixes(Folders.files(folder.resolve("lake"), "").stream().map(Path::toString));
  }

  @Test
  void itsOwnEarlierFormatIsRemovedButNotAnotherProjectsFiles() {
    connect("connector: localfiles, root: lake");
    replace("p", "lake", "format: 'tsv'");
    run();
    write("project.yml", "name: second");
    Folders.delete(folder.resolve(".tidemark"));
    replace("p", "lake", "format: 'csv', compression: 'gzip', partition_by: ['v']");
    run();
    assertThat(onDisk(), contains("gz", "tsv"));

    replace("p", "lake", "format: 'parquet'");
    run().quietly();

    assertThat(onDisk(), contains("parquet", "tsv"));
    assertThat(parquet("lake", "SELECT id || v FROM files"), contains("1a"));
  }

  @Test
  void aBucketKeepsOnlyTheLatestFormat() {
    try (GcsStandIn cloud = new GcsStandIn()) {
      connect(cloud.settings(GcsStandIn.BUCKET));
      for (String format : List.of("csv", "json", "csv")) {
        replace("p", "lake", "format: '" + format + "'");
        run().quietly();
        assertThat(suffixes(cloud.keys().stream()), contains(format));
      }
    }
  }

  @Test
  void twoSinksThatShareAFolderKeepEachOthersFiles() throws IOException {
    Files.createSymbolicLink(folder.resolve("link"), Files.createDirectory(folder.resolve("lake")));
    connect("connector: localfiles, root: lake");
    replace("p", "lake", "format: 'csv'");
    replace("q", "twin", "format: 'json'");

    run();

    assertThat(onDisk(), contains("csv", "json"));
  }
}
