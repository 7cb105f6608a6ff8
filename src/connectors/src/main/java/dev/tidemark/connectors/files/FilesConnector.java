package dev.tidemark.connectors.files;

import dev.tidemark.connectors.store.LocalStorage;
import dev.tidemark.connectors.store.LocalStore;
import dev.tidemark.connectors.store.Storage;
import dev.tidemark.connectors.store.Store;
import dev.tidemark.connectors.text.TextOptions;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.config.Shape;
import dev.tidemark.core.connector.Connector;
import dev.tidemark.core.connector.Location;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Place;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.WriteSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The connectors whose entities are files. They differ only in where those are kept. */
public final class FilesConnector implements Connector {
  private static final List<Storage> STORAGES = List.of(new LocalStorage());
  public static final List<Connector> ALL =
      STORAGES.stream().<Connector>map(FilesConnector::new).toList();

  private static final Shape<String> FORMATS = Shape.oneOf("csv", "tsv", "json", "parquet");

  static final Option<String> READ_FORMAT =
      Option.of(
          "format",
          FORMATS,
          "By the path's suffix if absent, else `csv` for `localfiles` and `parquet` for the"
              + " others.");
  static final Option<String> READ_PATH =
      Option.of(
          "path",
          Shape.NAME,
          "A file, a folder or a glob. `<entity>.<format>` if absent, or else the folder"
              + " `<entity>`.");
  static final Option<Duration> MIN_AGE =
      Option.of(
          "min_age", Shape.DURATION, "A file that is younger than this is left for the next run.");
  static final Option<String> WRITE_FORMAT =
      Option.of("format", FORMATS, "The files' format.").orElse("parquet");
  static final Option<String> WRITE_PATH =
      Option.of("path", Shape.NAME, "The folder. `<entity>/` if absent.");
  static final Option<String> COMPRESSION =
      Option.of(
          "compression",
          Shape.oneOf("snappy", "zstd", "gzip", "none"),
          "`snappy` for Parquet and `none` for text if absent. Text takes only `gzip`.");

  private final Storage storage;

  public FilesConnector() {
    this(new LocalStorage());
  }

  private FilesConnector(Storage storage) {
    this.storage = storage;
  }

  /** The store of a connection of one of these connectors. */
  public static Store store(ConnectionSpec connection) {
    return STORAGES.stream()
        .filter(storage -> storage.name().equals(connection.connector()))
        .findFirst()
        .orElseThrow()
        .store(connection);
  }

  /** The format of a read that names none, and whose path has no suffix that does. */
  static String defaultFormat(ConnectionSpec connection) {
    return store(connection) instanceof LocalStore ? "csv" : "parquet";
  }

  @Override
  public String name() {
    return storage.name();
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return storage.options();
  }

  @Override
  public List<Option<?>> readOptions() {
    return List.of(
        READ_FORMAT,
        READ_PATH,
        MIN_AGE,
        TextOptions.LAYOUT,
        TextOptions.DELIMITER,
        TextOptions.HEADER,
        TextOptions.ENCODING,
        TextOptions.QUOTE,
        TextOptions.NULL_STRING,
        TextOptions.DATE_FORMAT,
        TextOptions.TIMESTAMP_FORMAT,
        Option.of(
                "on_bad_row",
                Shape.oneOf("fail"),
                "A bad row fails the run with its file and line.")
            .orElse("fail")
            .later("reject"));
  }

  @Override
  public List<Option<?>> writeOptions() {
    return Option.withLater(
        List.of(
            WRITE_FORMAT,
            WRITE_PATH,
            COMPRESSION,
            TextOptions.LAYOUT,
            TextOptions.DELIMITER,
            TextOptions.HEADER,
            TextOptions.QUOTE,
            TextOptions.NULL_STRING,
            TextOptions.ESCAPE_FORMULAS),
        "partition_by");
  }

  @Override
  public Location locate(ConnectionSpec connection) {
    return storage.locate(connection);
  }

  @Override
  public boolean writesTables() {
    return false;
  }

  @Override
  public Source source(ReadSpec read) {
    FileListing listing = new FileListing(read);
    refuseForeignOptions(listing.format(), read.options());
    return new FileSource(read, listing);
  }

  @Override
  public Sink sink(WriteSpec write) {
    Options options = write.options();
    String format = options.get(WRITE_FORMAT);
    refuseForeignOptions(format, options);
    if (!format.equals("parquet")
        && options.find(COMPRESSION).filter(Set.of("snappy", "zstd")::contains).isPresent()) {
      throw new TidemarkException(
          Code.CONFLICT,
          format + " files take only gzip compression",
          options.placeOf(COMPRESSION),
          "use gzip or none");
    }
    return new FolderSink(
        write,
        resolve(
            write.connection(),
            options.find(WRITE_PATH).orElse(write.entity()),
            options.placeOf(WRITE_PATH)));
  }

  private static void refuseForeignOptions(String format, Options options) {
    if (!format.equals("json")) {
      options.refuse("to 'format: json'", TextOptions.LAYOUT);
    }
    if (!format.endsWith("sv")) {
      options.refuse(
          "to 'format: csv' and 'tsv'",
          TextOptions.DELIMITER,
          TextOptions.HEADER,
          TextOptions.QUOTE,
          TextOptions.NULL_STRING,
          TextOptions.ESCAPE_FORMULAS);
    }
    if (format.equals("parquet")) {
      options.refuse(
          "to text files",
          TextOptions.ENCODING,
          TextOptions.DATE_FORMAT,
          TextOptions.TIMESTAMP_FORMAT);
    }
    char quote = options.get(TextOptions.QUOTE);
    if (options.find(TextOptions.DELIMITER).map(delimiter -> delimiter == quote).orElse(false)
        || ",;\t|#".indexOf(quote) >= 0) {
      throw new TidemarkException(
          Code.CONFLICT,
          Problem.show(String.valueOf(quote)) + " cannot be the quote",
          options.placeOf(TextOptions.QUOTE),
          "use a character that is not a delimiter");
    }
  }

  static Path root(ConnectionSpec connection) {
    return Path.of(store(connection).root());
  }

  /** A path under the connection's root, unless it is absolute. */
  static Path resolve(ConnectionSpec connection, String path, Place place) {
    return Path.of(store(connection).resolve(path, place));
  }
}
