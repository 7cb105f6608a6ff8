package dev.tidemark.io;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;

/**
 * Makes files with rows readable only by their owner, until they are published. On a system without
 * POSIX permissions, a file inherits the permissions of its folder.
 */
public final class PrivateFilePermissions {
  private static final boolean POSIX =
      FileSystems.getDefault().supportedFileAttributeViews().contains("posix");

  private PrivateFilePermissions() {}

  /** Returns the attributes for creating a file that only its owner may read. */
  static FileAttribute<?>[] ownerOnly() {
    return POSIX
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
        }
        : new FileAttribute<?>[0];
  }

  /** Shuts other users out of a folder, for files whose permissions a library chooses. */
  public static void restrict(Path folder) throws IOException {
    try {
      if (POSIX) {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
      }
    } catch (FileSystemException fixedByMount) {
      // A network share or a container's volume may have one owner and one mode for all its files.
    }
  }

  /**
   * Gives files the permissions of an ordinary new file. Java cannot ask for the umask or for a
   * folder's default ACL, so this creates an empty file to see them.
   *
   * @param probe an unused path in the folder of the files
   */
  public static void share(List<Path> files, Path probe) throws IOException {
    if (!POSIX) {
      return;
    }
    Set<PosixFilePermission> ordinary = Files.getPosixFilePermissions(Files.createFile(probe));
    Files.delete(probe);
    for (Path file : files) {
      if (!Files.getPosixFilePermissions(file).equals(ordinary)) {
        Files.setPosixFilePermissions(file, ordinary);
      }
    }
  }
}
