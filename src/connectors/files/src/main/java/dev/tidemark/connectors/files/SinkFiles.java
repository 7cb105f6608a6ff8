package dev.tidemark.connectors.files;

import dev.tidemark.connectors.partition.PartitionColumns;
import dev.tidemark.connectors.partition.PartitionManifest;
import dev.tidemark.io.PrivateFilePermissions;
import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Identifiers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Names, publishes and deletes the files of one sink. Files are staged under hidden names and then
 * moved one by one. The final names depend only on the commit, so a retry can finish the moves.
 */
final class SinkFiles {
  private final FileStore store;
  private final String folder;
  private final String stem;
  private final String owner;
  private final String suffix;
  private final WriteSpec write;
  private final String format;
  private final Pattern published;

  SinkFiles(FileStore store, String folder, WriteSpec write, String format, boolean gzip) {
    this.store = store;
    this.folder = folder;
    this.write = write;
    this.format = format;
    String safe = write.entity().replaceAll("^\\.|[^\\p{L}\\p{N}_.-]", "_");
    stem = safe.equals(write.entity()) ? safe : safe + "_" + Identifiers.digest(write.entity());
    owner = ownerIn(format);
    suffix = "." + format + (gzip ? ".gz" : "");
    String name = Pattern.quote(stem) + "-(" + SinkLoad.COMMIT_PATTERN + ")-\\d{4}(?:-\\d+)?";
    String formats = String.join("|", FilesConnector.FORMAT_NAMES);
    published = Pattern.compile(name + "\\.(" + formats + ")(?:\\.gz)?");
  }

  /** A sink has a ledger of its own for each format that it has written. */
  private String ownerIn(String anyFormat) {
    return stem + "-" + Identifiers.digest(write.project() + "\n" + anyFormat);
  }

  private String ledgerPathIn(String anyFormat) {
    return FileStore.child(folder, "." + ownerIn(anyFormat) + ".tidemark");
  }

  String ledgerPath() {
    return ledgerPathIn(format);
  }

  /** Returns the start of the names of a load's staged files, without the leading dot. */
  String stagingPrefix(SinkLoad load) {
    return owner + "-" + load.commit();
  }

  /** Any visible file counts, since another tool may have compacted and renamed the files. */
  boolean hasAny() throws IOException {
    String prefix = FileStore.child(folder, "");
    return !store.walk(prefix, FileStore.ANY_DEPTH, name -> !name.startsWith("."), file -> false);
  }

  /**
   * Moves a load's files to their final names. Moves nothing if any file is missing.
   *
   * @return the folders that hold the files
   */
  Set<String> publish(SinkLoad load, List<StagingReceipt> receipts) throws IOException {
    Map<String, StoredFile> staged = new HashMap<>();
    String prefix = FileStore.child(folder, "." + stagingPrefix(load) + "-");
    store.list(prefix, 1, name -> true, file -> staged.put(file.name(), file));
    List<FileStore.Move> moves = new ArrayList<>();
    Set<String> folders = new HashSet<>();
    for (StagingReceipt receipt : receipts) {
      boolean partitioned = PartitionManifest.isNamedBy(receipt);
      List<PartitionManifest.Part> parts =
          partitioned
              ? partsOf(receipt, staged.get(receipt.location()))
              : List.of(new PartitionManifest.Part("", receipt.location(), receipt.bytes()));
      for (int i = 0; i < parts.size(); i++) {
        PartitionManifest.Part part = parts.get(i);
        // Parts are numbered, as two can share a folder if the file system ignores case.
        String number = partitioned ? "-" + i : "";
        String name =
            String.format(Locale.ROOT, "%s-%s-%04d", stem, load.commit(), receipt.split());
        String target = FileStore.child(folder, part.folder() + name + number + suffix);
        StoredFile file = staged.get(part.location());
        if (file != null && file.size() == part.bytes()) {
          moves.add(new FileStore.Move(file, target));
        } else if (store.stat(target).filter(moved -> moved.size() == part.bytes()).isEmpty()) {
          throw StagedFile.lost(FileStore.child(folder, part.location()));
        }
        folders.add(FileStore.child(folder, part.folder()));
      }
    }
    if (!moves.isEmpty() && store.local(folder).isPresent()) {
      PrivateFilePermissions.share(
          moves.stream().map(move -> Path.of(move.file().path())).toList(),
          Path.of(folder, StagedFile.attempt(stagingPrefix(load), 0) + StagedFile.SUFFIX));
    }
    store.move(moves);
    return folders;
  }

  private List<PartitionManifest.Part> partsOf(
      StagingReceipt receipt, @Nullable StoredFile manifest) throws IOException {
    if (manifest == null || manifest.size() != receipt.bytes()) {
      throw StagedFile.lost(FileStore.child(folder, receipt.location()));
    }
    return PartitionManifest.read(store, manifest).parts();
  }

  /** Visits the entity's published files of any format, however they were partitioned. */
  private void forEachPublished(BiConsumer<StoredFile, MatchResult> visitor) throws IOException {
    store.list(
        FileStore.child(folder, ""),
        FileStore.ANY_DEPTH,
        name -> PartitionColumns.isFolder(name) || published.matcher(name).matches(),
        file -> {
          Matcher name = published.matcher(file.name());
          if (name.matches()) {
            visitor.accept(file, name);
          }
        });
  }

  /** Returns, in order, the commits whose files must be removed by a load that replaces all. */
  List<String> replacedBy(SinkLoad load) throws IOException {
    Map<String, Set<String>> byFormat = new HashMap<>();
    forEachPublished(
        (file, name) ->
            byFormat.computeIfAbsent(name.group(2), absent -> new HashSet<>()).add(name.group(1)));
    Set<String> commits = new TreeSet<>();
    for (Map.Entry<String, Set<String>> found : byFormat.entrySet()) {
      if (found.getKey().equals(format) || isEarlierFormat(found.getKey())) {
        commits.addAll(found.getValue());
      }
    }
    commits.remove(load.commit());
    return List.copyOf(commits);
  }

  /**
   * Whether this project wrote the entity here in another format, and no longer does. Without that
   * format's ledger, the files are another project's.
   */
  private boolean isEarlierFormat(String other) throws IOException {
    String ledger = ledgerPathIn(other);
    return !SharedFolderDetector.formatsBeside(write).contains(other)
        && (store.stat(ledger).isPresent()
            || !store.walk(ledger + "/", 1, name -> true, entry -> false));
  }

  /** Deletes the published files of some commits, and returns their paths. */
  List<String> remove(List<String> commits) throws IOException {
    List<String> paths = new ArrayList<>();
    if (!commits.isEmpty()) {
      Set<String> wanted = Set.copyOf(commits);
      forEachPublished(
          (file, name) -> {
            if (wanted.contains(name.group(1))) {
              paths.add(file.path());
            }
          });
      store.delete(paths);
    }
    return paths;
  }

  /** Deletes what is still staged for a load. */
  void discard(SinkLoad load) throws IOException {
    deleteStaged(stagingPrefix(load));
  }

  void deleteAllStaged() throws IOException {
    deleteStaged(owner);
  }

  private void deleteStaged(String prefix) throws IOException {
    List<String> paths = new ArrayList<>();
    String start = FileStore.child(folder, "." + prefix + "-");
    store.list(start, 1, name -> name.endsWith(StagedFile.SUFFIX), file -> paths.add(file.path()));
    store.delete(paths);
  }
}
