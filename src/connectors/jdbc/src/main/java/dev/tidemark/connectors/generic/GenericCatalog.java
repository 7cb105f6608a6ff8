package dev.tidemark.connectors.generic;

import dev.tidemark.connectors.jdbc.Database;
import dev.tidemark.connectors.jdbc.JdbcCatalog;
import dev.tidemark.connectors.jdbc.JdbcSession.DriverCall;
import dev.tidemark.spi.SupportsDiscovery.Table;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.util.List;
import java.util.regex.Pattern;

/** Lists the tables of any database through its driver's metadata. */
final class GenericCatalog extends JdbcCatalog {
  private static final String[] TABLE_TYPES = {"TABLE", "BASE TABLE"};
  private static final Pattern SYSTEM_SCHEMA =
      Pattern.compile("(?i)information_schema|pg_catalog|sys|system|sysibm\\w*|syscat");

  GenericCatalog(Database database) {
    super(database, "", "");
  }

  @Override
  public List<Table> tables() {
    DriverCall<DatabaseMetaData, ResultSet> tables =
        database -> database.getTables(session.connection().getCatalog(), null, "%", TABLE_TYPES);
    List<List<String>> names =
        new GenericMetadata(session).rows(tables, "TABLE_SCHEM", "TABLE_NAME");
    names.removeIf(name -> SYSTEM_SCHEMA.matcher(name.get(0)).matches());
    List<String> schemas = names.stream().map(name -> name.get(0)).distinct().toList();
    String usual = schemas.size() == 1 ? schemas.get(0) : "";
    return names.stream().map(name -> table(name.get(0), name.get(1), usual, true)).toList();
  }
}
