package dev.tidemark.spi;

import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.TableConstraints;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A connector whose tables can be listed, for a mirror and for {@code init --from URL}. */
public interface SupportsDiscovery {
  /**
   * The connection that a URL describes.
   *
   * @param settings as they are written in {@code connections.yml}, without the password
   * @param password empty if the URL has none
   * @param schemas the schemas to copy; empty to copy all of them
   */
  record UrlSettings(Map<String, String> settings, String password, List<String> schemas) {
    @Override
    public String toString() {
      return settings.toString();
    }
  }

  /**
   * One table of a database.
   *
   * @param entity the name by which a pipeline reads it
   * @param hasUniqueKey false if its primary key can repeat in a read, as when other tables inherit
   */
  record Table(
      String schema, String name, String entity, boolean inDefaultSchema, boolean hasUniqueKey) {}

  /** The tables of one connection. */
  interface Catalog extends AutoCloseable {
    List<Table> tables();

    /** The columns that cannot hold NULL. It throws if the user may not read the table. */
    Set<String> requiredColumns(Table table);

    /**
     * The indexes other than the primary key. Those on expressions or on some rows are left out.
     */
    default List<TableConstraints.Index> indexes(Table table) {
      return List.of();
    }

    /** The enum types by column, if the database has named ones. */
    default Map<String, TableConstraints.EnumType> enums(Table table) {
      return Map.of();
    }

    @Override
    void close();
  }

  /** How the URLs of this connector start, such as {@code jdbc:postgresql:}, for error messages. */
  List<String> urlPrefixes();

  /**
   * Empty if the URL is for another connector. No error may quote the URL, which holds a password.
   */
  Optional<UrlSettings> parseUrl(String url);

  /** The same for a URL that the user gave together with {@code --driver-jar}. */
  default Optional<UrlSettings> parseUrl(String url, Path driverJar) {
    return Optional.empty();
  }

  Catalog catalog(ConnectionSpec connection);
}
