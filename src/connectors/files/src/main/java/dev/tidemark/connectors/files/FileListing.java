package dev.tidemark.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.connectors.partition.PartitionColumns;
import dev.tidemark.connectors.text.TextFile;
import dev.tidemark.connectors.text.TextOptions;
import dev.tidemark.io.LocalFileStore;
import dev.tidemark.spi.SourceFile;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import java.io.File;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lists the files that a source's path matches. The path is a file, a folder or a glob. */
final class FileListing {
  private static final Map<String, String> FORMATS =
      Map.of(
          "csv", "csv", "tsv", "tsv", "json", "json", "jsonl", "json", "ndjson", "json", "parquet",
          "parquet");
  private static final Pattern GLOB = Pattern.compile("[*?\\[{]");

  private final ReadSpec read;
  private final FileStore store;
  private final String root;
  private final String format;
  private final String written;
  private final FileLine place;

  /** The path up to the folder that holds its first wildcard, or all of it. */
  private final String base;

  private final String glob;
  private final GlobMatcher wanted;

  FileListing(ReadSpec read, FileStore store) {
    this.read = read;
    this.store = store;
    root = FileStore.child(store.root(), "");
    Options options = read.options();
    Optional<String> path = options.find(FilesConnector.READ_PATH);
    String fallback = store instanceof LocalFileStore ? "csv" : "parquet";
    String bySuffix = path.flatMap(FileListing::formatOf).orElse(fallback);
    format = options.find(FilesConnector.READ_FORMAT).orElse(bySuffix);
    written = path.orElse(read.entity() + "." + format);
    place = options.placeOf(FilesConnector.READ_PATH);
    Matcher wildcard = GLOB.matcher(written);
    boolean isGlob =
        wildcard.find()
            && !(mayBeLiteral()
                && store.local(store.resolve(written, place)).filter(Files::exists).isPresent());
    int cut = isGlob ? written.lastIndexOf('/', wildcard.start()) + 1 : written.length();
    base = cut == 0 ? root : store.resolve(written.substring(0, cut), place);
    glob = written.substring(cut);
    try {
      wanted = new GlobMatcher(glob);
    } catch (IllegalArgumentException e) {
      String what = "the glob " + Problem.quote(written) + " is malformed";
      throw new TidemarkException(ErrorCode.BAD_VALUE, what, place, "close each [ and {");
    }
  }

  /** Brackets in the name of a file that exists are not a pattern. */
  private boolean mayBeLiteral() {
    return !written.contains("*") && !written.contains("?");
  }

  private static Optional<String> formatOf(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    String bare =
        lower.endsWith(".gz") ? lower.substring(0, lower.length() - ".gz".length()) : lower;
    return Optional.ofNullable(FORMATS.get(bare.substring(bare.lastIndexOf('.') + 1)));
  }

  FileStore store() {
    return store;
  }

  String format() {
    return format;
  }

  /** Returns the path as it is written in the project. */
  String written() {
    return written;
  }

  /** Returns the full path or glob that is read. */
  String origin() {
    return portable(FileStore.child(base, glob));
  }

  String rootOrigin() {
    return portable(root);
  }

  /** Makes a path inside the project relative, so that the project can be moved. */
  private String portable(String whole) {
    String project =
        FileStore.child(read.connection().directory().replace(File.separatorChar, '/'), "");
    return (whole.startsWith(project) ? "./" + whole.substring(project.length()) : whole)
        .replaceFirst("(?<=.)/$", "");
  }

  /** Returns the files in {@link SourceFile#ORDER}, so that a later file wins in a merge. */
  List<SourceFile> files() {
    List<SourceFile> files = new ArrayList<>();
    try {
      if (mayBeLiteral()) {
        String path = store.resolve(written, place);
        store.stat(path).ifPresent(file -> files.add(listed(file)));
        if (files.isEmpty()) {
          addFolder(path, files);
        }
      }
      if (files.isEmpty() && !glob.isEmpty()) {
        addMatches(files);
      }
      if (files.isEmpty() && !read.options().has(FilesConnector.READ_PATH)) {
        addFolder(impliedFolder(), files);
      }
    } catch (IOException e) {
      String what = "cannot list " + base + ": " + Problem.reason(e);
      String fix = "check the folder's permissions and links";
      throw new TidemarkException(ErrorCode.READ_FAILED, what, read.place(), fix).because(e);
    }
    files.sort(SourceFile.ORDER);
    return files;
  }

  private String impliedFolder() {
    return store.resolve(read.entity(), read.place());
  }

  private void addFolder(String folder, List<SourceFile> files) throws IOException {
    Predicate<StoredFile> hasFormat = file -> formatOf(file.name()).equals(Optional.of(format));
    addFiles(FileStore.child(folder, ""), FileStore.ANY_DEPTH, hasFormat, files);
  }

  private void addMatches(List<SourceFile> files) throws IOException {
    String folder = FileStore.child(base, "");
    String prefix = folder + glob.replaceFirst("(?s)[*?\\[{\\\\].*", "");
    int depth = glob.contains("**") ? FileStore.ANY_DEPTH : glob.split("/", -1).length;
    addFiles(prefix, depth, file -> wanted.test(file.path().substring(folder.length())), files);
  }

  private void addFiles(
      String prefix, int depth, Predicate<StoredFile> filter, List<SourceFile> files)
      throws IOException {
    Consumer<StoredFile> add =
        file -> {
          if (filter.test(file)) {
            files.add(listed(file));
          }
        };
    store.list(prefix, depth, FileListing::isVisible, add);
  }

  /**
   * Hides staged files and ledgers, which start with a dot. Also hides Spark's unfinished output,
   * Delta's log, and rejected rows that were saved beside the source files.
   */
  private static boolean isVisible(String name) {
    return !name.startsWith(".")
        && !name.equals("_temporary")
        && !name.equals("_delta_log")
        && !name.endsWith(TextOptions.REJECTS_SUFFIX);
  }

  private SourceFile listed(StoredFile file) {
    String path = file.path();
    String name = path.startsWith(root) ? path.substring(root.length()) : path;
    return new SourceFile(name, file.size(), file.modified(), file.version(), file.updated());
  }

  StoredFile stored(SourceFile file) {

    String name = file.name();
    boolean isWhole = !FileStore.child(base, "").startsWith(root) && name.startsWith(base);
    return new StoredFile(
        isWhole ? name : root + name, file.size(), file.modified(), file.version());
  }

  /** Returns whether a file still exists and is unchanged since it was listed. */
  boolean isCurrent(SourceFile file) {
    StoredFile stored = stored(file);
    try {
      // Objects are compared by version, because the precision of their times can vary.
      StoredFile now = store.stat(stored.path()).orElse(null);
      return now != null
          && (file.version().isEmpty() ? now.equals(stored) : now.version().equals(file.version()));
    } catch (IOException e) {
      String name = store.nameOf(stored.path());
      throw TextFile.unreadable(name, Problem.reason(e), "check its permissions").because(e);
    }
  }

  /** Returns the values of the {@code column=value} folders between the path and a file. */
  Map<String, @Nullable String> partition(StoredFile file) {
    if (file.path().indexOf('=') < 0) {
      return Map.of();
    }
    String top = FileStore.child(file.path().startsWith(base) ? base : impliedFolder(), "");
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    List<String> parts =
        file.path().startsWith(top)
            ? List.of(file.path().substring(top.length()).split("/", -1))
            : List.of("");
    for (String folder : parts.subList(0, parts.size() - 1)) {
      int equals = folder.indexOf('=');
      if (equals > 0) {
        String value = folder.substring(equals + 1);
        values.put(
            unescape(folder.substring(0, equals)),
            value.equals(PartitionColumns.NULL) ? null : unescape(value));
      }
    }
    return values;
  }

  /** Decodes percent escapes. Leaves a plus, and a percent sign without an escape, unchanged. */
  private static String unescape(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }
}
