package dev.tidemark.project.init;

import static java.util.Objects.requireNonNull;

import dev.tidemark.project.ProjectSettings;
import dev.tidemark.project.YamlReader;
import dev.tidemark.project.mirror.TargetNames;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;

/**
 * Writes new files and never overwrites one. Closing it removes them, unless {@link #keep} was
 * called.
 */
public final class ProjectFileWriter implements AutoCloseable {
  private final Path folder;
  private final Deque<Path> made = new ArrayDeque<>();

  public ProjectFileWriter(Path folder) {
    this.folder = folder.toAbsolutePath();
  }

  /** In a folder that only the user can enter. */
  static ProjectFileWriter inTemporaryFolder() throws IOException {
    ProjectFileWriter files = new ProjectFileWriter(Files.createTempDirectory("tidemark-init"));
    files.made.push(files.folder);
    return files;
  }

  public static void requireAbsent(Collection<Path> paths) {
    for (Path path : paths) {
      if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
        throw new TidemarkException(
            ErrorCode.USAGE,
            path + " exists already, so nothing was written",
            "choose an empty or a new folder");
      }
    }
  }

  Path folder() {
    return folder;
  }

  public void write(String name, String text) throws IOException {
    Files.writeString(create(name), text);
  }

  /** Writes {@code project.yml}, with the folder's name as the project's. */
  void writeSettings(String fallbackName) throws IOException {
    String name = TargetNames.slug(String.valueOf(folder.getFileName()), fallbackName);
    write(ProjectSettings.FILE, "name: " + YamlReader.quote(name) + "\n");
  }

  /** Where the file system has no such permissions, the file has those of its folder. */
  void writeSecret(String name, String text) throws IOException {
    boolean posix = folder.getFileSystem().supportedFileAttributeViews().contains("posix");
    Files.writeString(
        posix
            ? create(
                name,
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))
            : create(name),
        text);
  }

  /** Lines that are added to a file which was there before stay in it. */
  void addLines(String name, List<String> lines) throws IOException {
    String text = String.join("\n", lines) + "\n";
    if (Files.exists(folder.resolve(name))) {
      Files.writeString(folder.resolve(name), "\n" + text, StandardOpenOption.APPEND);
    } else {
      write(name, text);
    }
  }

  private Path create(String name, FileAttribute<?>... attributes) throws IOException {
    Path file = folder.resolve(name);
    createFolder(requireNonNull(file.getParent()));
    made.push(Files.createFile(file, attributes));
    return file;
  }

  private void createFolder(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      createFolder(requireNonNull(path.getParent()));
      made.push(Files.createDirectory(path));
    }
  }

  public void keep() {
    made.clear();
  }

  @Override
  public void close() throws IOException {
    while (!made.isEmpty()) {
      Files.deleteIfExists(made.pop());
    }
  }
}
