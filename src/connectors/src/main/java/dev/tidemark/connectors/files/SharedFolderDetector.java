package dev.tidemark.connectors.files;

import dev.tidemark.connectors.store.FileStore;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.OptionType;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.project.WriteSpec;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Finds the sinks of a project that write an entity of one name to one folder in several formats.
 * To each of them, the files of the others look like its own from an earlier format, which {@code
 * replace} would remove.
 */
public final class SharedFolderDetector {
  /** No project can set this. It carries the answer to the workers, who see only their own sink. */
  private static final Option<ArrayList<String>> FORMATS_BESIDE =
      Option.of(
          "formats_beside", OptionType.NAMES, "The formats of other sinks in the same folder.");

  private SharedFolderDetector() {}

  /** The sink, with a note of the formats that the project's other sinks write beside it. */
  public static WriteSpec among(WriteSpec write, List<WriteSpec> sinks) {
    ArrayList<String> formats = new ArrayList<>();
    for (WriteSpec other : sinks) {
      if (other.entity().equals(write.entity())
          && !other.key().equals(write.key())
          && isFolder(write)
          && isFolder(other)
          && realFolder(other).startsWith(realFolder(write))) {
        formats.add(other.options().get(FilesConnector.WRITE_FORMAT));
      }
    }
    if (formats.isEmpty()) {
      return write;
    }
    Options options = write.options();
    Map<String, Serializable> values = new TreeMap<>(options.values());
    values.put(FORMATS_BESIDE.name(), formats);
    return new WriteSpec(
        write.connection(),
        write.entity(),
        new Options(values, options.places(), options.place()),
        write.project());
  }

  static List<String> formatsBeside(WriteSpec write) {
    return write.options().find(FORMATS_BESIDE).orElseGet(ArrayList::new);
  }

  private static boolean isFolder(WriteSpec sink) {
    return FilesConnector.ALL.stream()
        .anyMatch(connector -> connector.name().equals(sink.connection().connector()));
  }

  private static String realFolder(WriteSpec sink) {
    String folder = FolderSink.folderOf(sink);
    return FileStore.child(
        FilesConnector.store(sink.connection())
            .local(folder)
            .map(path -> withoutLinks(path).toString().replace(File.separatorChar, '/'))
            .orElse(folder),
        "");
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
