package dev.tidemark.connectors.files;

import dev.tidemark.connectors.aws.S3Connector;
import dev.tidemark.connectors.gcs.GcsConnector;
import dev.tidemark.connectors.store.FileStore;
import dev.tidemark.connectors.store.LocalFileStore;
import dev.tidemark.connectors.store.LocalFilesConnector;
import dev.tidemark.connectors.store.Storage;
import dev.tidemark.connectors.text.TextOptions;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.OptionType;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.connector.ConnectorFactory;
import dev.tidemark.core.connector.DataLocation;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.SyncOptions;
import dev.tidemark.core.project.WriteSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The connectors whose entities are files. They differ only in where those are kept. */
public final class FilesConnector implements ConnectorFactory {
  private static final List<Storage> STORAGES =
      List.of(new LocalFilesConnector(), new S3Connector(), new GcsConnector());
  public static final List<ConnectorFactory> ALL =
      STORAGES.stream().<ConnectorFactory>map(FilesConnector::new).toList();

  static final List<String> FORMAT_NAMES = List.of("csv", "tsv", "json", "parquet");
  private static final OptionType<String> FORMATS =
      OptionType.oneOf(FORMAT_NAMES.toArray(String[]::new));

  static final Option<String> READ_FORMAT =
      Option.of(
          "format",
          FORMATS,
          "By the path's suffix if absent, else `csv` for `localfiles` and `parquet` for the"
              + " others.");
  static final Option<String> READ_PATH =
      Option.of(
          "path",
          OptionType.PATH,
          "A file, a folder or a glob. `<entity>.<format>` if absent, or else the folder"
              + " `<entity>`.");

  static final Option<String> WRITE_FORMAT =
      Option.of("format", FORMATS, "The files' format.").orElse("parquet");
  static final Option<String> WRITE_PATH =
      Option.of("path", OptionType.PATH, "The folder. `<entity>/` if absent.");
  static final Option<String> COMPRESSION =
      Option.of(
          "compression",
          OptionType.oneOf("snappy", "zstd", "gzip", "none"),
          "`snappy` for Parquet and `none` for text if absent. Text takes only `gzip`.");

  static final Option<ArrayList<String>> PARTITION_BY =
      Option.of(
          "partition_by",
          OptionType.NAMES,
          "Columns to name `column=value/` folders for. They stay in the files too.");

  private final Storage storage;

  private FilesConnector(Storage storage) {
    this.storage = storage;
  }

  /** The store of a connection of one of these connectors. */
  public static FileStore store(ConnectionSpec connection) {
    return STORAGES.stream()
        .filter(storage -> storage.name().equals(connection.connector()))
        .findFirst()
        .orElseThrow()
        .store(connection);
  }

  /** The format of a read that names none, and whose path has no suffix that does. */
  static String defaultFormat(ConnectionSpec connection) {
    return store(connection) instanceof LocalFileStore ? "csv" : "parquet";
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
    return Stream.concat(
            Stream.of(READ_FORMAT, READ_PATH, SyncOptions.MIN_AGE), TextOptions.READ.stream())
        .toList();
  }

  @Override
  public List<Option<?>> writeOptions() {
    return Stream.concat(
            Stream.of(WRITE_FORMAT, WRITE_PATH, COMPRESSION, PARTITION_BY),
            TextOptions.WRITE.stream())
        .toList();
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    return storage.locate(connection);
  }

  @Override
  public boolean writesTables() {
    return false;
  }

  @Override
  public Source source(ReadSpec read) {
    FileListing listing = new FileListing(read);
    TextOptions.check(listing.format(), read.options());
    return new FileSource(read, listing);
  }

  @Override
  public Sink sink(WriteSpec write) {
    Options options = write.options();
    String format = options.get(WRITE_FORMAT);
    TextOptions.check(format, options);
    if (!format.equals("parquet")
        && options.find(COMPRESSION).filter(Set.of("snappy", "zstd")::contains).isPresent()) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          format + " files take only gzip compression",
          options.placeOf(COMPRESSION),
          "use gzip or none");
    }
    return new FolderSink(write);
  }
}
