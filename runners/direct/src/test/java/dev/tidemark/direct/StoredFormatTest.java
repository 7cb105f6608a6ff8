package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.S3Server;
import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * Opens what format 1 stored. The samples are never written again: a new format gets new ones
 * beside them. Each has loaded row 1, and was killed with the commit of row 2 open.
 */
class StoredFormatTest extends ProjectTest {
  private static void copy(Path sample, Path to) throws IOException {
    for (Path file : Folders.files(sample, "")) {
      Path copy = to.resolve(sample.relativize(file));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy);
    }
  }

  private void drop(int id) throws IOException {
    write("in/" + id + ".csv", "id,v\n" + id + ",v" + id + "\n");
    Files.setLastModifiedTime(folder.resolve("in/" + id + ".csv"), FileTime.fromMillis(id * 1000L));
  }

  /**
   * Connects the project to a new bucket with these objects, and gives its folder on the server's
   * disk.
   */
  private Path bucketWith(Path objects) {
    S3Server server = S3Server.shared();
    String bucket = server.newBucket();
    write(
        "connections.yml", "src: {connector: localfiles}\nlake: {" + server.settings(bucket) + "}");
    try (S3Client s3 =
        S3Client.builder()
            .endpointOverride(server.endpoint())
            .region(Region.US_EAST_1)
            .forcePathStyle(true)
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .httpClientBuilder(ApacheHttpClient.builder())
            .credentialsProvider(
                () -> AwsBasicCredentials.create(S3Server.ACCESS_KEY, S3Server.SECRET_KEY))
            .build()) {
      for (Path file : Folders.files(objects, "")) {
        s3.putObject(
            request -> request.bucket(bucket).key(objects.relativize(file).toString()), file);
      }
    }
    return server.folderOf(bucket);
  }

  @Test
  void format1FileRecordsBucketsAndRunsAreCarriedOn() throws IOException {
    Path sample = Path.of("src/test/stored/format-1-files");
    copy(sample.resolve("project"), folder);
    Path bucket = bucketWith(sample.resolve("bucket"));
    for (int id = 1; id <= 3; id++) {
      drop(id);
    }

    tidemark("runs").succeeds().prints("unfinished", "success");
    run().warns("TM505", "now finished").prints("lake.log: 1 read, 1 inserted");

    assertThat(
        parquet(bucket.toString(), "SELECT id || v FROM files ORDER BY id"),
        contains("1v1", "2v2", "3v3"));
  }

  @Test
  void format1StateLedgersAndStagingAreCarriedOn() throws IOException {
    copy(Path.of("src/test/stored/format-1"), folder);
    write("t.csv", Folders.read(folder.resolve("t.csv")) + "3,c,2024-01-02 09:00:00.000001\n");

    run().warns("TM505", "now finished").prints("lake.log: 1 read, 1 inserted");

    assertThat(
        parquet("lake", "SELECT id || v FROM files ORDER BY id"), contains("1a", "2b", "3c"));
    assertThat(
        Sql.sqlite(folder.resolve("target.db")).rows("SELECT id || v FROM copy ORDER BY id"),
        contains("1a", "2b", "3c"));
    assertThat(
        tidemark("state", "show", "src.t")
            .out()
            .lines()
            .filter(line -> line.contains("  run  "))
            .count(),
        is(3L));
  }
}
