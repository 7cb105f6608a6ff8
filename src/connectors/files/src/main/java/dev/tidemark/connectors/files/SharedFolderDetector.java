package dev.tidemark.connectors.files;

import dev.tidemark.spi.SupportsFileStore;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.spec.WriteSpec;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds sinks that write the same entity name to the same folder in different formats. Without this
 * check, {@code replace} would take another sink's files for its own files in an earlier format,
 * and would remove them.
 */
final class SharedFolderDetector {
  /** An internal option that passes the result to the workers, which see only their own sink. */
  private static final Option<ArrayList<String>> FORMATS_BESIDE =
      Option.of(
          "formats_beside", OptionType.NAMES, "The formats of other sinks in the same folder.");

  private SharedFolderDetector() {}

  /** Returns the sink, with the formats that other sinks write to its folder as an option. */
  static WriteSpec withOtherFormats(
      WriteSpec write, List<WriteSpec> sinks, SupportsFileStore stores) {
    ArrayList<String> formats = new ArrayList<>();
    for (WriteSpec other : sinks) {
      if (other.entity().equals(write.entity())
          && !other.key().equals(write.key())
          && realFolder(other, stores).startsWith(realFolder(write, stores))) {
        formats.add(other.options().get(FilesConnector.WRITE_FORMAT));
      }
    }
    Options options = write.options().with(FORMATS_BESIDE, formats);
    return formats.isEmpty()
        ? write
        : new WriteSpec(write.connection(), write.entity(), options, write.project());
  }

  static List<String> formatsBeside(WriteSpec write) {
    return write.options().find(FORMATS_BESIDE).orElseGet(ArrayList::new);
  }

  private static String realFolder(WriteSpec sink, SupportsFileStore stores) {
    FileStore store = stores.store(sink.connection());
    String folder = FolderSink.folderOf(sink, store);
    Optional<String> real = store.local(folder).map(path -> withoutLinks(path).toString());
    return FileStore.child(
        real.map(path -> path.replace(File.separatorChar, '/')).orElse(folder), "");
  }

  /** Two connections can reach one folder through a link, also before that folder exists. */
  private static Path withoutLinks(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException missing) {
      Path parent = path.getParent();
      return parent == null ? path : withoutLinks(parent).resolve(path.getFileName());
    }
  }
}
