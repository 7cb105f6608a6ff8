package dev.tidemark.connectors.files;

import dev.tidemark.connectors.text.TextOptions;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SupportsFileStore;
import dev.tidemark.spi.SupportsOverlap;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The base class of the file connectors, which differ only in where the files are stored. */
public abstract class FilesConnector
    implements ConnectorFactory, SupportsFileStore, SupportsOverlap {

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

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.READS_FILES);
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
  public Source source(ReadSpec read) {
    FileListing listing = new FileListing(read, store(read.connection()));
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
    return new FolderSink(write, store(write.connection()));
  }

  /** A path may lead out of a connection's root, so all folders count as one store. */
  @Override
  public String storeName(ConnectionSpec connection) {
    return name();
  }

  @Override
  public void checkReadOnCluster(ReadSpec read) {
    if (TextOptions.rejectsStayOnWorker(read.options())) {
      throw new TidemarkException(
          ErrorCode.OUT_OF_REACH,
          "the rejected rows of " + read.key() + " would be saved on a worker's own disk",
          read.place(),
          "set 'reject_path' to a folder of the connection");
    }
  }

  @Override
  public ReadSpec readBack(WriteSpec write) {
    String format = write.options().get(WRITE_FORMAT);
    String path = write.options().find(WRITE_PATH).orElse(write.entity());
    Options options =
        Options.of(Map.of(READ_FORMAT.name(), format, READ_PATH.name(), path), write.place());
    return ReadSpec.full(write.connection(), write.entity(), options);
  }

  @Override
  public WriteSpec coordinate(WriteSpec write, List<WriteSpec> all) {
    return SharedFolderDetector.withOtherFormats(write, all, this);
  }
}
