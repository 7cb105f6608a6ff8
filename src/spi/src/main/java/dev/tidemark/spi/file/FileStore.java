package dev.tidemark.spi.file;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The files that one connection can reach. A path is absolute, with {@code /} between its parts:
 * {@code /data/a.csv} or {@code s3://bucket/a.csv}.
 *
 * <p>A store is thread-safe, cheap to get, and touches nothing until it is asked. A transient
 * failure is a {@link TidemarkException} with {@link ErrorCode#UNAVAILABLE}, from a stream too.
 * What a server refuses is one too, with the fix. Any other failure is an {@link IOException}, for
 * the caller to explain.
 */
public interface FileStore {
  int ANY_DEPTH = Integer.MAX_VALUE;

  /** A file, and the path that it is to have. */
  record Move(StoredFile file, String to) {}

  /** The folder that relative paths start from. */
  String root();

  /** A path that a project gives. It must stay under the root, unless it is absolute. */
  String resolve(String path, FileLine place);

  /** A path as errors show it. */
  String nameOf(String path);

  /**
   * A path as other engines spell it, for a table that records where its files are. {@link
   * #resolve} turns it back into the path.
   */
  default String externalUri(String path) {
    return path;
  }

  /** The same file or folder, if it is on this machine. */
  Optional<Path> local(String path);

  /** Nothing if there is no such file, or if it is a folder. */
  Optional<StoredFile> stat(String path) throws IOException;

  /**
   * Visits, in no order, the files whose paths start with {@code prefix}, which ends in a slash to
   * mean a whole folder. A missing folder has none. It makes no request for each file.
   *
   * @param depth how many parts a path may have after the prefix's last slash
   * @param names must pass each of those parts, so that a whole folder can be left out
   * @param visitor returns whether to go on
   * @return whether it got to the end
   */
  boolean walk(String prefix, int depth, Predicate<String> names, Predicate<StoredFile> visitor)
      throws IOException;

  /** Like {@link #walk}, to the end. */
  default void list(String prefix, int depth, Predicate<String> names, Consumer<StoredFile> each)
      throws IOException {
    walk(
        prefix,
        depth,
        names,
        file -> {
          each.accept(file);
          return true;
        });
  }

  /**
   * Reads from an offset to the end, with no buffer. An object ends at {@code file.size()}.
   *
   * @throws NoSuchFileException if the file is gone
   * @throws FileChangedException if the file has a version, and that is no longer the current one
   */
  InputStream open(StoredFile file, long offset) throws IOException;

  /**
   * Starts a file, under a name that nothing else uses, and makes the folders above it. On a disk,
   * only its owner may read it.
   */
  UnfinishedFile create(String path) throws IOException;

  /** Writes a small file whole, unless there is one. Of two that race, one wins. */
  boolean createIfAbsent(String path, byte[] contents) throws IOException;

  /**
   * Gives files other names, in folders that it makes. Each appears whole. Its old name may outlive
   * a crash.
   */
  void move(List<Move> moves) throws IOException;

  /** Deletes those of the files that exist. */
  void delete(List<String> paths) throws IOException;

  /** A path in a folder. */
  static String child(String folder, String name) {
    return folder.endsWith("/") ? folder + name : folder + "/" + name;
  }

  /** The error for a relative path that leads out of the root. */
  static TidemarkException leavesRoot(String path, FileLine place) {
    return new TidemarkException(
        ErrorCode.BAD_VALUE,
        "the path " + Problem.quote(path) + " leaves the root of its connection",
        place,
        "set 'root' to a folder that holds it");
  }
}
