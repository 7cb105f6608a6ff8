package dev.tidemark.connectors.endtoend;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.GcsStandIn;
import dev.tidemark.testing.S3Server;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.cli.StoredSamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * Opens what format 1 stored. The samples are never written again: a new format gets new ones
 * beside them. The README in {@link StoredSamples#ROOT} says what each one holds.
 */
class StoredFormatTest extends ProjectFixture {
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
    Path sample = StoredSamples.ROOT.resolve("format-1-files");
    StoredSamples.copy(sample.resolve("project"), folder);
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
    StoredSamples.copy(StoredSamples.ROOT.resolve("format-1"), folder);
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

  /** Puts the sample of file lists in place, with its bucket on the stand-in. */
  private void restoreFolders(GcsStandIn cloud) throws IOException {
    Path sample = StoredSamples.ROOT.resolve("format-1-folders");
    StoredSamples.copy(sample.resolve("project"), folder);
    for (Path file : Folders.files(folder.resolve("in"), "")) {
      StoredSamples.setModified(file, 1);
    }
    Path state = Files.createDirectory(folder.resolve(".tidemark")).resolve("state.db");
    StoredSamples.restore(sample.resolve("state.sql"), Map.of(), Sql.sqlite(state));
    Path objects = sample.resolve("bucket");
    for (Path file : Folders.files(objects, "")) {
      cloud.put(objects.relativize(file).toString(), Files.readAllBytes(file));
    }
    for (int id = 1; id <= 4; id++) {
      upload(cloud, id, "a", id);
    }
    cloud.updateMetadata("scans/1.csv", StoredSamples.january(10));
    write(
        "connections.yml",
        "inbox: {connector: localfiles, root: in}\nlake: {connector: localfiles, root: lake}\n"
            + "cloud: {"
            + cloud.settings(GcsStandIn.BUCKET)
            + "}");
  }

  private static void upload(GcsStandIn cloud, int id, String value, int day) {
    cloud.put(
        "scans/" + id + ".csv",
        ("id,v\n" + id + "," + value + "\n").getBytes(UTF_8),
        StoredSamples.january(day));
  }

  /** The rows of a sink's CSV files in the bucket, sorted. */
  private static List<String> rows(GcsStandIn cloud, String entity) {
    return cloud.keys().stream()
        .filter(key -> key.startsWith(entity + "/") && key.endsWith(".csv"))
        .flatMap(key -> new String(cloud.get(key), UTF_8).lines().skip(1))
        .sorted()
        .toList();
  }

  /** The rows of a sink's CSV files on disk, sorted. */
  private List<String> rows(String entity) {
    return Folders.files(folder.resolve("lake/" + entity), ".csv").stream()
        .flatMap(file -> Folders.read(file).lines().skip(1))
        .sorted()
        .toList();
  }

  @Test
  void format1FileListsKeepTheirTypesAndSpellingsAndBucketLedgersTheirPlace() throws IOException {
    try (GcsStandIn cloud = new GcsStandIn()) {
      restoreFolders(cloud);
      // Only what is remembered of the first files says how to read these, and which columns exist.
      write("in/sales/2.csv", "id;total;day\n2;1.250;01/02/2024\n");
      write("in/events/2.json", "{\"id\":2,\"tags\":\"b\"}\n");
      Sql.duckdb()
          .execute(
              "COPY (SELECT 2::int AS id, 2.25::decimal(6,2) AS price) TO '"
                  + folder.resolve("in/parts/2.parquet")
                  + "'");
      write("in/latest.csv", "id\n3\n");
      upload(cloud, 5, "a", 5);
      // The record has the times of the last updates, and a lifecycle rule has moved them since.
      cloud.updateMetadata("scans/1.csv", StoredSamples.january(20));
      cloud.updateMetadata("scans/2.csv", StoredSamples.january(20));

      run().quietly();

      assertThat(rows("sales"), contains("1,1.5,2024-01-31", "2,1250.0,2024-02-01"));
      assertThat(
          rows("events"),
          contains("1,\"[\"\"a\"\"]\",2024-01-31 09:00:00+00:00", "2,\"\"\"b\"\"\","));
      assertThat(rows("parts"), contains("1,1.50,a", "2,2.25,"));
      assertThat(rows("latest"), contains("3"));
      assertThat(rows(cloud, "latest"), contains("3"));
      assertThat(rows(cloud, "scans_log"), contains("1,a", "2,a", "3,a", "4,a", "5,a"));
    }
  }
}
