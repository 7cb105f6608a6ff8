package dev.tidemark.connectors.sqlserver.endtoend;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.cli.StoredServerSuite;
import dev.tidemark.testing.sqlserver.SqlServer;
import dev.tidemark.testing.sqlserver.SqlServerDb;

/** The SQL Server sample, on the stand-in. */
class StoredChangeTablesTest extends StoredServerSuite {
  @Override
  protected String connector() {
    return "sqlserver";
  }

  @Override
  protected void createDatabases() {
    SqlServerDb sourceDb = SqlServer.shared().newDatabase();
    assumeTrue(!sourceDb.live(), "this test does not wait for a capture job");
    SqlServerDb targetDb = SqlServer.shared().newDatabase();
    source = sourceDb.sql();
    target = targetDb.sql();
    connect(sourceDb.settings(), targetDb.settings(), "tidemark");
    serverValues.put("database", sourceDb.name());
    serverValues.put("port", Integer.toString(sourceDb.port()));
  }

  @Override
  protected String timestampType() {
    return "datetime2(6)";
  }

  @Override
  protected String tablesQuery() {
    return "SELECT name FROM sys.tables";
  }

  @Override
  protected void captureTables() {
    source.execute(
        "EXEC sys.sp_cdc_enable_db",
        "EXEC sys.sp_cdc_enable_table 'dbo', 'items', NULL",
        "EXEC sys.sp_cdc_enable_table 'dbo', 'people', NULL");
  }

  @Override
  protected String logPosition() {
    return "0x" + source.value("SELECT sys.fn_cdc_get_max_lsn()");
  }
}
