package dev.tidemark.connectors.iceberg;

import dev.tidemark.connectors.lake.LakeConnector;
import dev.tidemark.connectors.lake.table.LakeTable;
import dev.tidemark.connectors.store.ObjectOptions;
import dev.tidemark.spi.DataLocation;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.WriteSpec;
import java.net.URI;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The {@code iceberg} connector, which reads and writes Apache Iceberg tables. */
public final class IcebergConnector extends LakeConnector {
  static final String MERGE_ON_READ = "merge_on_read";

  static final Option<String> MERGE_MODE =
      Option.of(
              "merge_mode",
              OptionType.oneOf("copy_on_write", MERGE_ON_READ),
              "Whether a changed row's file is written again, or gets a delete file.")
          .orElse("copy_on_write");

  static final Option<Integer> FORMAT_VERSION =
      Option.of(
          "format_version",
          OptionType.number(2, 3),
          "The format of a new table, which is 2 if absent. An existing table must have it.");

  @Override
  public Set<Capability> capabilities() {
    Set<Capability> all = EnumSet.copyOf(super.capabilities());
    all.add(Capability.NEEDS_SCHEMA);
    return all;
  }

  @Override
  public String name() {
    return "iceberg";
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return CatalogSettings.OPTIONS;
  }

  @Override
  public List<Option<?>> writeOptions() {
    return Option.concat(super.writeOptions(), List.of(MERGE_MODE, FORMAT_VERSION));
  }

  @Override
  public DataLocation locate(ConnectionSpec connection) {
    CatalogSettings settings = CatalogSettings.of(connection);
    return settings.isRest() && connection.storage().isEmpty()
        ? new DataLocation.Host(ObjectOptions.address(Optional.of(URI.create(settings.uri()))))
        : locate(connection, connection.options().find(CatalogSettings.WAREHOUSE).orElse(""));
  }

  @Override
  public Sink sink(WriteSpec write) {
    write.options().find(PARTITION_BY).ifPresent(terms -> PartitionTerm.parse(terms, write));
    return super.sink(write);
  }

  @Override
  protected LakeTable table(ConnectionSpec connection, String entity, FileLine place) {
    return new IcebergTable(CatalogSettings.of(connection), IcebergName.parse(entity, place));
  }
}
