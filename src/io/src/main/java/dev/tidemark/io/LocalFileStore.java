package dev.tidemark.io;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.file.UnfinishedFile;
import dev.tidemark.spi.problem.FileLine;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/** Implements {@link FileStore} for this machine's file system. Symbolic links are followed. */
public final class LocalFileStore implements FileStore {
  private final Path root;
  private final Path project;
  private final boolean shared;

  /** Files inside {@code project} are shown relative to it. */
  public LocalFileStore(Path root, Path project) {
    this(root, project, false);
  }

  /** With {@code shared}, the files that it creates have ordinary permissions from the start. */
  public LocalFileStore(Path root, Path project, boolean shared) {
    this.root = root;
    this.project = project;
    this.shared = shared;
  }

  private static String spell(Path path) {
    return path.toString().replace(File.separatorChar, '/');
  }

  @Override
  public String root() {
    return spell(root);
  }

  @Override
  public String resolve(String path, FileLine place) {
    Path resolved = root.resolve(path).normalize();
    if (!Path.of(path).isAbsolute() && !resolved.startsWith(root)) {
      throw FileStore.leavesRoot(path, place);
    }
    return spell(resolved);
  }

  @Override
  public String nameOf(String path) {
    Path file = Path.of(path);
    return file.startsWith(project) && !file.equals(project)
        ? project.relativize(file).toString()
        : path;
  }

  @Override
  public Optional<Path> local(String path) {
    return Optional.of(Path.of(path));
  }

  @Override
  public Optional<StoredFile> stat(String path) throws IOException {
    Path file = Path.of(path);
    try {
      return Optional.of(Files.readAttributes(file, BasicFileAttributes.class))
          .filter(found -> !found.isDirectory())
          .map(found -> describe(file, found));
    } catch (AccessDeniedException e) {
      throw e;
    } catch (FileSystemException e) {
      // A path that leads through a file fails with no exception type of its own.
      if (e instanceof NoSuchFileException
          || !Files.isDirectory(requireNonNull(file.getParent()))) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static StoredFile describe(Path file, BasicFileAttributes attributes) {
    return new StoredFile(
        spell(file), attributes.size(), attributes.lastModifiedTime().toInstant(), "");
  }

  @Override
  public boolean walk(
      String prefix, int depth, Predicate<String> names, Predicate<StoredFile> visitor)
      throws IOException {
    int cut = prefix.lastIndexOf('/') + 1;
    Path folder = Path.of(prefix.substring(0, cut));
    Walk walk = new Walk(folder, prefix.substring(cut), names, visitor);
    if (Files.isDirectory(folder)) {
      Files.walkFileTree(folder, Set.of(FileVisitOption.FOLLOW_LINKS), depth, walk);
    }
    return !walk.stopped;
  }

  private static final class Walk extends SimpleFileVisitor<Path> {
    private final Path top;
    private final String start;
    private final Predicate<String> names;
    private final Predicate<StoredFile> visitor;
    private boolean stopped;

    Walk(Path top, String start, Predicate<String> names, Predicate<StoredFile> visitor) {
      this.top = top;
      this.start = start;
      this.names = names;
      this.visitor = visitor;
    }

    private boolean wants(Path path) {
      if (path.equals(top)) {
        return true;
      }
      String name = path.getFileName().toString();
      return (name.startsWith(start) || !top.equals(path.getParent())) && names.test(name);
    }

    @Override
    public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
      return wants(folder) ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
      stopped =
          !attributes.isDirectory() && wants(file) && !visitor.test(describe(file, attributes));
      return stopped ? FileVisitResult.TERMINATE : FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
      if (e instanceof NoSuchFileException || !wants(file)) {
        return FileVisitResult.CONTINUE;
      }
      throw e;
    }
  }

  @Override
  public InputStream open(StoredFile file, long offset) throws IOException {
    return Channels.newInputStream(
        FileChannel.open(regular(Path.of(file.path()))).position(offset));
  }

  /** Opening a named pipe would wait for ever for a writer. */
  static Path regular(Path file) throws IOException {
    if (Files.readAttributes(file, BasicFileAttributes.class).isOther()) {
      throw new IOException("it is a pipe, a socket or a device");
    }
    return file;
  }

  @Override
  public UnfinishedFile create(String path) throws IOException {
    Path file = withFolder(path);
    return new UnfinishedLocalFile(
        file,
        FileChannel.open(
            file,
            Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
            shared ? new FileAttribute<?>[0] : PrivateFilePermissions.ownerOnly()));
  }

  @Override
  public boolean createIfAbsent(String path, byte[] contents) throws IOException {
    Path file = withFolder(path);
    // A link makes the name and the whole contents appear at once, and never replaces a file.
    Path draft = file.resolveSibling("." + file.getFileName() + "." + UUID.randomUUID() + ".tmp");
    try {
      Files.write(draft, contents, StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
      Files.createLink(file, draft);
    } catch (FileAlreadyExistsException e) {
      return false;
    } finally {
      Files.deleteIfExists(draft);
    }
    syncFolder(requireNonNull(file.getParent()));
    return true;
  }

  /** Makes the changes to a folder's list of files durable. */
  public static void syncFolder(Path folder) throws IOException {
    // Windows cannot open a folder as a file.
    if (File.separatorChar == '/') {
      try (FileChannel channel = FileChannel.open(folder)) {
        channel.force(true);
      }
    }
  }

  @Override
  public void move(List<Move> moves) throws IOException {
    for (Move move : moves) {
      Files.move(
          Path.of(move.file().path()), withFolder(move.to()), StandardCopyOption.ATOMIC_MOVE);
    }
  }

  @Override
  public void delete(List<String> paths) throws IOException {
    for (String path : paths) {
      Files.deleteIfExists(Path.of(path));
    }
  }

  private static Path withFolder(String path) throws IOException {
    Path file = Path.of(path);
    Path folder = requireNonNull(file.getParent());
    // Creating fails on a link to a folder.
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    return file;
  }
}
