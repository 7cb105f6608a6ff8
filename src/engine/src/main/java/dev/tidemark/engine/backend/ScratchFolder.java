package dev.tidemark.engine.backend;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.io.BatchEncoder;
import dev.tidemark.io.LocalFileStore;
import dev.tidemark.io.PrivateFilePermissions;
import dev.tidemark.io.StagedFile;
import dev.tidemark.io.TemporaryFile;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.SupportsFileStore;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.RetrySettings;
import dev.tidemark.spi.type.Identifiers;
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
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where rows wait between two steps: those of a flow's splits for SQL that needs a whole slice, or
 * an entity's changes for its jobs.
 *
 * @param folder a path, or the URI of a folder in a bucket
 * @param bucket how to open that bucket; null for a path
 * @param shared whether users other than the writer must be able to read its files
 */
public record ScratchFolder(String folder, @Nullable Bucket bucket, boolean shared)
    implements Serializable {
  private static final String WORK = "work";
  private static final String OPTION = "--tempLocation";

  /** A connection to a bucket, and where to find its connector. */
  public record Bucket(Backends backends, ConnectionSpec connection) implements Serializable {
    FileStore store() {
      return ((SupportsFileStore) backends.connector(connection)).store(connection);
    }

    String root() {
      return FileStore.child(store().root(), "");
    }
  }

  private interface Work<T> {
    T run() throws IOException;
  }

  /** A folder on a disk. */
  public ScratchFolder(String folder) {
    this(folder, null, false);
  }

  /**
   * A folder under {@code --tempLocation}. A bucket is opened by the connection whose root is
   * nearest above the folder, or else by any connection to that bucket, or else with the machine's
   * own credentials.
   */
  public static ScratchFolder at(
      String folder, List<ConnectionSpec> connections, Backends backends) {
    if (!folder.contains("://")) {
      return new ScratchFolder(folder);
    }
    Map<String, ConnectorFactory> bySchemes = new TreeMap<>();
    for (ConnectorFactory connector : backends.connectors()) {
      if (connector instanceof SupportsFileStore files) {
        files.uriScheme().ifPresent(scheme -> bySchemes.put(scheme, connector));
      }
    }
    Matcher uri = Pattern.compile("(?s)((\\w+)://\\w[\\w.-]*/)(?!.*//).*").matcher(folder);
    ConnectorFactory connector = uri.matches() ? bySchemes.get(uri.group(2)) : null;
    if (connector == null) {
      String buckets =
          bySchemes.keySet().stream()
              .map(scheme -> scheme + "://bucket/folder, ")
              .collect(joining());
      throw new TidemarkException(
          ErrorCode.OUT_OF_REACH,
          OPTION + " cannot be used: " + Problem.quote(folder) + " is not in a bucket",
          "give " + buckets + "or a folder that is mounted on every worker");
    }
    Options rootOnly = Options.of(Map.of("root", uri.group(1)), FileLine.of(OPTION));
    ConnectionSpec bare =
        new ConnectionSpec(OPTION, connector.name(), Set.of(), rootOnly, Map.of(), "");
    return new ScratchFolder(
        folder,
        connections.stream()
            .filter(connection -> connection.connector().equals(connector.name()))
            .map(connection -> new Bucket(backends, connection))
            .filter(each -> each.root().startsWith(uri.group(1)))
            .max(
                Comparator.comparingInt(
                    each -> folder.startsWith(each.root()) ? each.root().length() : 0))
            .orElse(new Bucket(backends, bare)),
        false);
  }

  /** For files that the launcher writes and a cluster's workers read, perhaps as another user. */
  public ScratchFolder sharedIf(boolean onCluster) {
    return new ScratchFolder(folder, bucket, onCluster);
  }

  public boolean isPath() {
    return bucket == null;
  }

  public FileStore store() {
    return bucket == null
        ? new LocalFileStore(Path.of(folder), Path.of(folder), shared)
        : bucket.store();
  }

  /** A bucket's failures are tried again as its connection says. */
  private FailureContext failureContext() {
    ConnectionSpec spec = requireNonNull(bucket).connection();
    return new FailureContext(OPTION, spec.options().place(), RetrySettings.of(spec));
  }

  /** Starts a file under a name that no other attempt has. */
  public StagingWriter writer(String job, int split, BatchEncoder.Factory format) {
    StagingWriter file = StagedFile.writer(store(), folder, job, split, format);
    return isPath() ? file : new Upload(file, failureContext());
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
  public void delete(Predicate<String> names) {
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
    return failureContext()
        .get(
            () -> {
              try {
                return work.run();
              } catch (IOException e) {
                throw new TidemarkException(
                        ErrorCode.WRITE_FAILED,
                        "cannot use " + folder + ": " + Problem.reason(e),
                        "check " + OPTION + ", and that the workers may read and write there")
                    .because(e);
              }
            });
  }

  private record Upload(StagingWriter file, FailureContext failureContext)
      implements StagingWriter {
    @Override
    public void write(Batch batch) {
      file.write(batch);
    }

    @Override
    public StagingReceipt finish() {
      return failureContext.get(file::finish);
    }

    @Override
    public void close() {
      file.close();
    }
  }
}
