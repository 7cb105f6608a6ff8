package dev.tidemark.connectors.sqlserver.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.sqlserver.SqlServer;
import org.junit.jupiter.api.Test;

/** Targets in SQL Server that the user has made, with their keys, generated columns and grants. */
class SqlServerTargetTest extends SqlServerFixture {
  private static final String EVERY_ROW = "1|a|10 2|b|20 3|c|30";

  @Test
  void aTargetIsNotEmptiedWhileItsForeignKeysAreHidden() {
    connect(erpDb.settings(), "", martDb.asLoader().settings());
    sink("strategy: 'replace'");
    follow(tidemark("run").fails(1, "TM211", "CREATE TABLE permission"), "TM211", mart);
    run();
    mart.execute(
        "CREATE TABLE child (id int)",
        "ALTER TABLE child ADD CONSTRAINT to_copy FOREIGN KEY (id) REFERENCES copy ON DELETE"
            + " CASCADE");
    erp.execute("DELETE FROM t WHERE id = 3");
    follow(tidemark("run").fails(1, "TM211", "cannot see"), "TM211", mart);
    tidemark("run").fails(1, "TM211", "'to_copy'");
    assertThat(copy(), is(EVERY_ROW));
  }

  @Test
  void aRowWithAnIdentityComesBackFromASoftDelete() {
    mart.execute(
        "CREATE TABLE copy (id int PRIMARY KEY, v varchar(9), n int IDENTITY, _deleted_at"
            + " datetimeoffset(6))");
    sink(MERGE.replace("'delete'", "'soft'"));
    run();
    erp.execute("DELETE FROM t WHERE id = 2");
    run();
    erp.execute("INSERT INTO t VALUES (2, 'new', 20)");
    run();
    assertThat(copy(), is("1|a|10|NULL 2|new|20|NULL 3|c|30|NULL"));
  }

  @Test
  void shardsOfAnIntegerKeyAreMergedAndCountedTogether() {
    sink(MERGE.replace("on_delete: 'delete'", "publish_connections: 2"));
    run();
    erp.execute("UPDATE t SET v = 'x' WHERE id < 3", "INSERT INTO t VALUES (4, 'd', 40)");

    run().prints("1 inserted, 2 updated");

    assertThat(copy(), is("1|x|10 2|x|20 3|c|30 4|d|40"));
    assertThat(mart.value("SELECT count(*) FROM tidemark_commits"), is("3"));
  }

  @Test
  void rowsSwapAndPassOnTheirUniqueValues() {
    mart.execute("CREATE TABLE copy (id int PRIMARY KEY, v varchar(9), n int UNIQUE)");
    run();
    erp.execute("UPDATE t SET n = 30 - n WHERE id < 3", "UPDATE t SET id = 4 WHERE id = 3");
    run();
    assertThat(copy(), is("1|a|20 2|b|10 4|c|30"));
  }

  @Test
  void aTargetKeepsItsOwnRowversion() {
    erp.execute(
        "DROP TABLE t",
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(9), rv rowversion)",
        "INSERT INTO t (id, v) VALUES (1, 'a')");
    mart.execute("CREATE TABLE copy (id int PRIMARY KEY, v varchar(9), rv rowversion)");
    run();
    erp.execute("UPDATE t SET v = 'b'");

    run();

    assertThat(mart.value("SELECT id, v FROM copy"), is("1|b"));
  }

  @Test
  void aFabricWarehouseIsRefusedAsASink() {
    SqlServer.shared().setProperty(martDb, "EngineEdition", "11");
    tidemark("run").fails(1, "Fabric Warehouse", "nvarchar");
    assertThat(mart.value("SELECT OBJECT_ID('copy')"), is("NULL"));
  }
}
