package dev.tidemark.pipelines.job;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.aws.S3Connector;
import dev.tidemark.connectors.files.FilesConnector;
import dev.tidemark.connectors.gcs.GcsConnector;
import dev.tidemark.connectors.staging.BatchEncoder;
import dev.tidemark.connectors.staging.StagedFile;
import dev.tidemark.connectors.store.FileStore;
import dev.tidemark.connectors.store.LocalFileStore;
import dev.tidemark.connectors.store.ObjectOptions;
import dev.tidemark.connectors.store.PrivateFilePermissions;
import dev.tidemark.connectors.store.TemporaryFile;
import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.connector.StagingReceipt;
import dev.tidemark.core.connector.StagingWriter;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.RetrySettings;
import dev.tidemark.core.type.Identifiers;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where rows wait between two steps: those of a flow's splits for SQL that needs a whole slice, or
 * an entity's changes for its jobs.
 *
 * @param folder a path, or the URI of a folder in a bucket
 * @param connection what opens that bucket; null for a path
 * @param shared whether users other than the writer must be able to read its files
 */
public record ScratchFolder(String folder, @Nullable ConnectionSpec connection, boolean shared)
    implements Serializable {
  private static final Map<String, String> CONNECTORS =
      Map.of(S3Connector.SCHEME, "s3", GcsConnector.SCHEME, "gcs");
  private static final String WORK = "work";
  private static final String OPTION = "--tempLocation";

  private interface Work<T> {
    T run() throws IOException;
  }

  /** A folder on a disk. */
  public ScratchFolder(String folder) {
    this(folder, null, false);
  }

  /**
   * A bucket is opened by the connection whose root is nearest above the folder, or else is in that
   * bucket, or else with the machine's own credentials.
   */
  public static ScratchFolder at(String folder, List<ConnectionSpec> connections) {
    if (!folder.contains("://")) {
      return new ScratchFolder(folder);
    }
    Matcher uri = Pattern.compile("(?s)((\\w+)://\\w[\\w.-]*/)(?!.*//).*").matcher(folder);
    String connector = uri.matches() ? CONNECTORS.get(uri.group(2)) : null;
    if (connector == null) {
      throw new TidemarkException(
          ErrorCode.OUT_OF_REACH,
          OPTION + " cannot be used: " + Problem.show(folder) + " is not in a bucket",
          null,
          "give s3://bucket/folder, gs://bucket/folder, or a folder that is mounted on every"
              + " worker");
    }
    FileLine place = FileLine.of(OPTION);
    Options bare = new Options(Map.of(ObjectOptions.ROOT.name(), uri.group(1)), Map.of(), place);
    return new ScratchFolder(
        folder,
        connections.stream()
            .filter(
                each -> each.connector().equals(connector) && rootOf(each).startsWith(uri.group(1)))
            .max(
                Comparator.comparingInt(
                    each -> folder.startsWith(rootOf(each)) ? rootOf(each).length() : 0))
            .orElse(new ConnectionSpec(OPTION, connector, bare, Map.of(), "")),
        false);
  }

  /** For files that the launcher writes and a cluster's workers read, perhaps as another user. */
  public ScratchFolder sharedIf(boolean onCluster) {
    return new ScratchFolder(folder, connection, onCluster);
  }

  private static String rootOf(ConnectionSpec connection) {
    return FileStore.child(FilesConnector.store(connection).root(), "");
  }

  public boolean isPath() {
    return connection == null;
  }

  private FileStore store() {
    return FilesConnector.store(requireNonNull(connection));
  }

  /** A bucket's failures are tried again as its connection says. */
  private FailureContext party() {
    ConnectionSpec spec = requireNonNull(connection);
    return new FailureContext(OPTION, spec.options().place(), RetrySettings.of(spec));
  }

  /** Starts a file under a name that no other attempt has. */
  public StagingWriter writer(String job, int split, BatchEncoder.Factory format) {
    return isPath()
        ? StagedFile.writer(
            new LocalFileStore(Path.of(folder), Path.of(folder), shared),
            folder,
            job,
            split,
            format)
        : new Upload(StagedFile.writer(store(), folder, job, split, format), party());
  }

  /** A receipt's file, on this machine. {@code downloads} is where to put it if it is not. */
  public Path fetch(StagingReceipt receipt, Path downloads) {
    Path local = isPath() ? Path.of(folder) : downloads;
    if (!isPath()) {
      inBucket(
          () -> {
            try (InputStream in = open(receipt)) {
              return Files.copy(
                  in, local.resolve(receipt.location()), StandardCopyOption.REPLACE_EXISTING);
            }
          });
    }
    StagedFile.require(local, receipt);
    return local.resolve(receipt.location());
  }

  /** Streams a receipt's file. */
  public InputStream open(StagingReceipt receipt) {
    if (isPath()) {
      StagedFile.require(Path.of(folder), receipt);
      try {
        return Files.newInputStream(Path.of(folder, receipt.location()));
      } catch (IOException e) {
        throw StagedFile.lost(receipt.location()).because(e);
      }
    }
    String path = FileStore.child(folder, receipt.location());
    return inBucket(
        () -> store().open(store().stat(path).orElseThrow(() -> StagedFile.lost(path)), 0));
  }

  /**
   * A folder on this machine. Its subfolder {@code work}, which only this user may enter, is for
   * files on their way and for what DuckDB spills.
   */
  public Path localFolder() {
    Path local =
        isPath()
            ? Path.of(folder)
            : TemporaryFile.folder().resolve("tidemark-" + Identifiers.digest(folder));
    StagedFile.createFolder(local.resolve(WORK));
    try {
      PrivateFilePermissions.restrict(local.resolve(WORK));
    } catch (IOException e) {
      throw StagedFile.failed(local, e);
    }
    return local;
  }

  /** Deletes the files whose names pass a test. */
  public void sweep(Predicate<String> names) {
    if (isPath()) {
      // A worker that runs as another user empties its own folder.
      if (Files.isReadable(Path.of(folder, WORK))) {
        StagedFile.deleteAll(Path.of(folder, WORK), names);
      }
      StagedFile.deleteAll(Path.of(folder), name -> names.test(name) && !name.equals(WORK));
      return;
    }
    inBucket(
        () -> {
          List<String> paths = new ArrayList<>();
          store().list(folder + "/", 1, names, file -> paths.add(file.path()));
          store().delete(paths);
          return paths;
        });
  }

  private <T> T inBucket(Work<T> work) {
    return party()
        .get(
            () -> {
              try {
                return work.run();
              } catch (IOException e) {
                throw new TidemarkException(
                        ErrorCode.WRITE_FAILED,
                        "cannot use " + folder + ": " + Problem.reason(e),
                        null,
                        "check " + OPTION + ", and that the workers may read and write there")
                    .because(e);
              }
            });
  }

  private record Upload(StagingWriter file, FailureContext party) implements StagingWriter {
    @Override
    public void write(Batch batch) {
      file.write(batch);
    }

    @Override
    public StagingReceipt finish() {
      return party.get(file::finish);
    }

    @Override
    public void close() {
      file.close();
    }
  }
}
