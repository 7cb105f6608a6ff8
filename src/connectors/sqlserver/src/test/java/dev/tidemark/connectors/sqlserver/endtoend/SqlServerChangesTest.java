package dev.tidemark.connectors.sqlserver.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.state.StateJson;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ChangeLogSuite;
import dev.tidemark.testing.cli.StoredSamples;
import dev.tidemark.testing.sqlserver.SqlServer;
import dev.tidemark.testing.sqlserver.SqlServerDb;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SqlServerChangesTest extends ChangeLogSuite {
  private SqlServerDb sourceDb;

  @Override
  protected Sql newSource() {
    sourceDb = SqlServer.shared().newDatabase();

    return sourceDb.sql();
  }

  @Override
  protected String sourceSettings() {
    return sourceDb.settings();
  }

  /**
   * The capture job works in the order of commits, so it has all the others once it has a marker.
   */
  @Override
  protected void catchUp() {
    if (source.value("SELECT SCHEMA_ID('cdc')").equals("NULL")) {
      return;
    }
    source.execute(
        """
        IF OBJECT_ID('marker') IS NULL BEGIN
          CREATE TABLE marker (id int IDENTITY PRIMARY KEY, n int);
          EXEC sys.sp_cdc_enable_table 'dbo', 'marker', NULL
        END\
        """,
        "INSERT INTO marker (n) VALUES (0)",
        """
        DECLARE @waits int = 0;
        WHILE NOT EXISTS (SELECT 1 FROM cdc.dbo_marker_CT WHERE id = (SELECT MAX(id) FROM marker)) BEGIN
          IF @waits = 240 THROW 50000, 'the capture job is not running', 1;
          SET @waits = @waits + 1;
          WAITFOR DELAY '00:00:00.500'
        END\
        """);
  }

  @Override
  protected boolean truncates() {
    return false;
  }

  @Override
  protected void addColumn() {
    super.addColumn();
    tidemark("run").fails(1, "TM217", "'n'", "is not captured", "dbo_t_2");
    commitEach("EXEC sys.sp_cdc_enable_table 'dbo', 't', NULL, 'dbo_t_2'");
    entities("t: {read: {capture_instance: dbo_t_2, sync: {mode: cdc}}}");
  }

  /** The release stored an empty memory. {@link StoredChangeTablesTest} carries on from that. */
  @Override
  @Test
  protected void itsPlaceIsStoredAsInFormat1() {
    table("(1, 'a')");
    run();
    String record =
        Sql.sqlite(folder.resolve(".tidemark/state.db"))
            .value("SELECT record FROM tidemark_state WHERE key = 'src.t'");
    String memory =
        StateJson.read(record, JsonNode.class, "").at("/committed/position/log/memory").asText();
    assertThat(
        StateJson.read(memory, JsonNode.class, "").properties().stream()
            .map(Map.Entry::getKey)
            .toList(),
        contains("format", "commit", "committedAt", "table", "columns"));
    String stored =
        Folders.read(StoredSamples.ROOT.resolve("format-1-logs/sqlserver.json")).strip();
    assertThat(StateJson.write(StateJson.readState(stored, "src.t")), is(stored));
  }

  @Test
  void typesComeFromTheChangeTableAsTheyDoFromASnapshot() {
    source.execute(
        "EXEC sys.sp_configure 'max text repl size', -1; RECONFIGURE",
        "CREATE TABLE t (id int PRIMARY KEY, a nvarchar(max), b datetime2(7), c money, d"
            + " uniqueidentifier, e datetimeoffset(3), rv rowversion)");
    assertLogEqualsSnapshot(
        "INSERT INTO t (id, a, b, c, d, e) VALUES (1, N'é😀', '2024-03-31T02:30:00.1234567', 1.5,"
            + " NEWID(), '2024-01-01T10:00:00+05:00')",
        "INSERT INTO t (id) VALUES (2)",
        "UPDATE t SET c = 2");
  }
}
