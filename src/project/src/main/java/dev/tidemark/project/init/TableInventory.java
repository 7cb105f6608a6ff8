package dev.tidemark.project.init;

import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.SupportsDiscovery.Table;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The tables of a database that its user can read, as the connector's own source sees them. */
final class TableInventory {
  /**
   * One table.
   *
   * @param schema empty for the database's default schema
   * @param key empty unless it is unique among all the rows that a read gives
   * @param required the columns that are known to hold no NULL
   */
  record Found(
      String schema,
      String name,
      String entity,
      Schema columns,
      List<String> key,
      Set<String> required) {}

  private final ConnectorFactory connector;
  private final ConnectionSpec connection;
  private final List<Problem> warnings = new ArrayList<>();

  /** The connector must implement {@link SupportsDiscovery}. */
  TableInventory(ConnectorFactory connector, ConnectionSpec connection) {
    this.connector = connector;
    this.connection = connection;
  }

  /** Describes each table of these schemas, or of all. {@code progress} hears of each one first. */
  List<Found> describe(List<String> schemas, Consumer<String> progress) {
    List<Found> found = new ArrayList<>();
    try (SupportsDiscovery.Catalog catalog = ((SupportsDiscovery) connector).catalog(connection)) {
      List<Table> tables =
          catalog.tables().stream()
              .filter(table -> schemas.isEmpty() || schemas.contains(table.schema()))
              .filter(table -> !Identifiers.fold(table.name()).startsWith("tidemark_"))
              .sorted(
                  Comparator.comparing((Table table) -> !table.inDefaultSchema())
                      .thenComparing(Table::schema)
                      .thenComparing(Table::name))
              .toList();
      for (Table table : tables) {
        progress.accept(table.entity());
        try {
          found.add(describe(table, catalog.requiredColumns(table)));
        } catch (TidemarkException e) {
          if (Set.of(ErrorCode.UNAVAILABLE, ErrorCode.CONNECTION_FAILED)
              .contains(e.problem().code())) {
            throw e;
          }
          warnings.add(
              new Problem(
                  ErrorCode.TABLES_LEFT_OUT,
                  "the table "
                      + Problem.quote(table.entity())
                      + " is left out: "
                      + e.problem().what(),
                  "if you need it, make it readable by this user and add a pipeline for it"));
        }
      }
    }
    return found;
  }

  List<Problem> warnings() {
    return warnings;
  }

  private Found describe(Table table, Set<String> required) {
    Options none = Options.of(Map.of(), connection.options().place());
    try (Source source = connector.source(ReadSpec.full(connection, table.entity(), none))) {
      Source.Description description = source.describe();
      List<String> key = table.hasUniqueKey() ? description.primaryKey() : List.of();
      String schema = table.inDefaultSchema() ? "" : table.schema();
      return new Found(schema, table.name(), table.entity(), description.columns(), key, required);
    }
  }
}
