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
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A folder for temporary files between two steps. It holds the rows for SQL that needs a whole
 * slice, or the changes that were read from a change log.
 *
 * @param folder a path, or the URI of a folder in a bucket
 * @param bucket how to open that bucket; null for a path
 * @param shared whether users other than the writer must be able to read the files
 */
public record ScratchFolder(String folder, @Nullable Bucket bucket, boolean shared)
    implements Serializable {
  private static final String WORK = "work";
  private static final String OPTION = "--tempLocation";

  /** A connection to a bucket, with the backends that provide its connector. */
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
   * Returns a folder under {@code --tempLocation}. A bucket is opened with the connection whose
   * root is the nearest parent of the folder. If there is none, any connection to that bucket is
   * used, and otherwise the machine's own credentials.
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
          bySchemes.keySet().stream().map(s -> s + "://bucket/folder, ").collect(joining());
      throw new TidemarkException(
          ErrorCode.OUT_OF_REACH,
          OPTION + " cannot be used: " + Problem.quote(folder) + " is not in a bucket",
          "give " + buckets + "or a folder that is mounted on every worker");
    }
    Options rootOnly = Options.of(Map.of("root", uri.group(1)), FileLine.of(OPTION));
    ConnectionSpec bare =
        new ConnectionSpec(OPTION, connector.name(), Set.of(), rootOnly, Map.of(), "");
    Bucket bucket =
        connections.stream()
            .filter(connection -> connection.connector().equals(connector.name()))
            .map(connection -> new Bucket(backends, connection))
            .filter(each -> each.root().startsWith(uri.group(1)))
            .max(Comparator.comparingInt(b -> folder.startsWith(b.root()) ? b.root().length() : 0))
            .orElse(new Bucket(backends, bare));
    return new ScratchFolder(folder, bucket, false);
  }

  /** A cluster's workers may run as another user, and must be able to read the launcher's files. */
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

  /** Failures in a bucket are retried by the policy of the bucket's connection. */
  private FailureContext failureContext() {
    ConnectionSpec spec = requireNonNull(bucket).connection();
    return new FailureContext(OPTION, spec.options().place(), RetrySettings.of(spec));
  }

  /** Starts a file under a name that no other attempt has. */
  public StagingWriter writer(String job, int split, BatchEncoder.Factory format) {
    StagingWriter file = StagedFile.writer(store(), folder, job, split, format);
    return isPath() ? file : new Upload(file, failureContext());
  }

  /** Returns the local path of a receipt's file. A remote file is copied to {@code downloads}. */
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

  /** Creates a local folder for downloads and DuckDB's spill files, private to this user. */
  public Path workFolder() {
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
    return local.resolve(WORK);
  }

  /** Deletes the files whose names match. */
  public void delete(Predicate<String> names) {
    if (isPath()) {
      // The work folder is unreadable if a worker of another user owns it. That worker empties it.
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
    Supplier<T> attempt =
        () -> {
          try {
            return work.run();
          } catch (IOException e) {
            String what = "cannot use " + folder + ": " + Problem.reason(e);
            String fix = "check " + OPTION + ", and that the workers may read and write there";
            throw new TidemarkException(ErrorCode.WRITE_FAILED, what, fix).because(e);
          }
        };
    return failureContext().get(attempt);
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
