package dev.tidemark.connectors.s3.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.anyOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.project.ProjectFolder;
import dev.tidemark.project.ProjectLoader;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.S3Server;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Whole runs with a bucket of a real S3 server as the lake. */
class ObjectStoreTest extends PostgresMirrorFixture {
  private final S3Server server = S3Server.shared();
  private final String bucket = server.newBucket();

  @BeforeEach
  void useTheBucket() {
    edit("connections.yml", "connector: localfiles, root: lake", server.settings(bucket));
    edit(PIPELINE, "'log',", "'log', partition_by: ['id'],");
    fill(3, "timestamp '2024-01-01' + i * interval '1 day'");
  }

  /** Read from the server's disk. */
  @Override
  protected String log() {
    return String.join(
        " ",
        parquet(server.folderOf(bucket).toString(), "SELECT id || v FROM files ORDER BY id, v"));
  }

  @Test
  void aRunThatIsKilledBetweenTwoFilesIsFinishedByTheNext() {
    // The server cannot store an object under a name that is a file on its disk.
    Path obstacle = server.folderOf(bucket).resolve("log/id=2");
    crash(
        new FaultInjector()
            .before("publish lake", 1, () -> Folders.write(obstacle, ""))
            .killedBefore("abandon lake", 1));
    assertThat(log(), is("1a 3a"));
    Folders.delete(obstacle);
    run().warns("TM505", "now finished");
    assertMirrored();
    insert(4, "2024-02-01");
    run();
    assertMirrored();
    assertThat(Folders.files(server.folderOf(bucket), ".staged"), is(empty()));
    List<String> before = listing(server.folderOf(bucket).toString());
    run();
    assertThat(listing(server.folderOf(bucket).toString()), is(before));
  }

  @Test
  void newObjectsAreReadOnceAndWholeSlicesAreStagedInTheBucket() {
    run();
    write(
        "pipelines/back.sql",
        "INSERT INTO {{ sink('dst', 'back', duplicates: 'accept') }} SELECT id, ts FROM {{"
            + " source('lake', 'log', sync: {mode: 'incremental'}) }} ORDER BY id");
    List<Path> held = new CopyOnWriteArrayList<>();
    tidemark(
            new FaultInjector()
                .before(
                    "publish",
                    1,
                    () -> held.addAll(Folders.files(server.folderOf(bucket).resolve("temp"), ""))),
            "run",
            "back",
            "--",
            "--tempLocation=s3://" + bucket + "/temp")
        .succeeds();
    assertThat(held, is(not(empty())));
    assertThat(Folders.files(server.folderOf(bucket).resolve("temp"), ""), is(empty()));
    insert(4, "2024-02-01");
    run("t");
    run("back");
    assertThat(
        target.rows("SELECT id, ts FROM back ORDER BY id"),
        is(source.rows("SELECT id, ts FROM t ORDER BY id")));
  }

  @Test
  void neitherKeyIsInWhatTravelsToWorkersOrInState() throws IOException {
    run();
    ProjectSpec project = ProjectLoader.load(new ProjectFolder(folder), Map.of()).spec();
    ByteArrayOutputStream job = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(job)) {
      out.writeObject(project.connections());
    }
    List<byte[]> kept = new ArrayList<>(List.of(job.toByteArray()));
    for (Path file : Folders.files(folder.resolve(".tidemark"), "")) {
      kept.add(Files.readAllBytes(file));
    }
    List<String> texts =
        kept.stream().map(bytes -> new String(bytes, StandardCharsets.ISO_8859_1)).toList();
    assertThat(texts.get(0), containsString(bucket));
    assertThat(
        texts,
        everyItem(
            not(anyOf(containsString(S3Server.ACCESS_KEY), containsString(S3Server.SECRET_KEY)))));
  }
}
