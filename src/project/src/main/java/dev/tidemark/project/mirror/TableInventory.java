package dev.tidemark.project.mirror;

import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.type.Identifiers;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The tables of a database, as the connector's own source sees them. */
public final class TableInventory implements AutoCloseable {
  private final ConnectorFactory connector;
  private final ConnectionSpec connection;
  private final SupportsDiscovery.Catalog catalog;

  /** The connector must implement {@link SupportsDiscovery}. */
  public TableInventory(ConnectorFactory connector, ConnectionSpec connection) {
    this.connector = connector;
    this.connection = connection;
    catalog = ((SupportsDiscovery) connector).catalog(connection);
  }

  /** Every table but Tidemark's own. Those of the default schema come first. */
  public List<SupportsDiscovery.Table> tables() {
    return catalog.tables().stream()
        .filter(table -> !Identifiers.fold(table.name()).startsWith("tidemark_"))
        .sorted(
            Comparator.comparing((SupportsDiscovery.Table table) -> !table.inDefaultSchema())
                .thenComparing(SupportsDiscovery.Table::schema)
                .thenComparing(SupportsDiscovery.Table::name))
        .toList();
  }

  /** Throws if the user may not read the table. */
  public SourceTable describe(SupportsDiscovery.Table table) {
    Set<String> required = catalog.requiredColumns(table);
    Options none = Options.of(Map.of(), connection.options().place());
    try (Source source = connector.source(ReadSpec.full(connection, table.entity(), none))) {
      Source.Description description = source.describe();
      List<String> key = table.hasUniqueKey() ? description.primaryKey() : List.of();
      return new SourceTable(table, description.columns(), key, required);
    }
  }

  /** Whether a failure to describe one table would be the same for all the others. */
  public static boolean isOfServer(TidemarkException e) {
    return Set.of(ErrorCode.UNAVAILABLE, ErrorCode.CONNECTION_FAILED).contains(e.problem().code());
  }

  /**
   * All that {@code constraints: copy} copies. Only the same kind of database has the enum types.
   */
  TableConstraints constraints(SourceTable table, ConnectionSpec target) {
    return new TableConstraints(
        table.hasKey() ? table.key() : List.of(),
        table.columns().names().stream().filter(table.required()::contains).toList(),
        catalog.indexes(table.listed()).stream()
            .map(
                index ->
                    new TableConstraints.Index(
                        index.columns(), index.unique() && table.listed().hasUniqueKey()))
            .toList(),
        target.connector().equals(connection.connector())
            ? catalog.enums(table.listed())
            : Map.of());
  }

  @Override
  public void close() {
    catalog.close();
  }
}
