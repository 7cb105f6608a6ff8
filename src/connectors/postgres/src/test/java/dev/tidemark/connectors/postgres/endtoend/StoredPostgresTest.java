package dev.tidemark.connectors.postgres.endtoend;

import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.cli.StoredServerSuite;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;

@Tag("postgres")
class StoredPostgresTest extends StoredServerSuite {
  /** The name that format 1 gave the slot of this project, connection and database. */
  private static final String SLOT = "'tidemark_src_ad8b8077'";

  private PostgresDb sourceDb;
  PostgresDb targetDb;

  @Override
  protected String connector() {
    return "postgres";
  }

  @Override
  protected void createDatabases() {
    targetDb = PostgresServer.shared().newDatabase();
    target = targetDb.sql();
    target.execute("CREATE DATABASE stored_source");
    sourceDb = new PostgresDb(targetDb.port(), "stored_source");
    source = sourceDb.sql();
    connect(sourceDb.settings(), targetDb.settings(), "tidemark");
  }

  @AfterEach
  void dropSlots() {
    sourceDb.dropSlots();
  }

  @Override
  protected String timestampType() {
    return "timestamp";
  }

  @Override
  protected void captureTables() {
    source.execute(
        "CREATE PUBLICATION tidemark_src FOR TABLE items",
        "ALTER PUBLICATION tidemark_src ADD TABLE people",
        "SELECT pg_create_logical_replication_slot(" + SLOT + ", 'pgoutput')");
    noteServerValues();
  }

  void noteServerValues() {
    serverValues.put("cluster", source.value("SELECT system_identifier FROM pg_control_system()"));
    for (String table : List.of("people", "items")) {
      String oid = source.value("SELECT '" + table + "'::regclass::oid");
      serverValues.put(table + " oid", oid);
      serverValues.put(
          table + " publication",
          source.value(
              "SELECT concat_ws('/', p.oid, p.xmin, r.oid) FROM pg_publication p JOIN"
                  + " pg_publication_rel r ON prpubid = p.oid WHERE prrelid = "
                  + oid));
    }
  }

  @Override
  protected String logPosition() {
    // A commit that waits for the disk puts all earlier commits there too.
    source.execute("SET synchronous_commit = on", "CREATE TABLE flush (); DROP TABLE flush");
    return source.value("SELECT pg_current_wal_flush_lsn()");
  }

  @Override
  protected void acknowledge(String position) {
    source.execute("SELECT pg_replication_slot_advance(" + SLOT + ", '" + position + "')");
  }
}
