package dev.tidemark.connectors.generic;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.Database;
import dev.tidemark.connectors.jdbc.JdbcCatalog;
import dev.tidemark.spi.SupportsDiscovery.Table;
import dev.tidemark.spi.spec.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Lists the tables of any database through its driver's metadata. */
final class GenericCatalog extends JdbcCatalog {
  private static final Pattern SYSTEM_SCHEMA =
      Pattern.compile("(?i)information_schema|pg_catalog|sys|system|sysibm\\w*|syscat");

  GenericCatalog(Database database) {
    super(database, "", "");
  }

  @Override
  public List<Table> tables() {
    Connection open = session.connection();
    List<TableName> names = new ArrayList<>();
    try (ResultSet rows =
        open.getMetaData()
            .getTables(open.getCatalog(), null, "%", new String[] {"TABLE", "BASE TABLE"})) {
      while (rows.next()) {
        String schema = requireNonNullElse(rows.getString("TABLE_SCHEM"), "");
        if (!SYSTEM_SCHEMA.matcher(schema).matches()) {
          names.add(new TableName(schema, rows.getString("TABLE_NAME")));
        }
      }
    } catch (SQLException e) {
      throw session.explain(e);
    }
    List<String> schemas = names.stream().map(name -> requireNonNull(name.schema())).toList();
    String usual = Set.copyOf(schemas).size() == 1 ? schemas.get(0) : "";
    return names.stream()
        .map(name -> table(requireNonNull(name.schema()), name.table(), usual, true))
        .toList();
  }
}
