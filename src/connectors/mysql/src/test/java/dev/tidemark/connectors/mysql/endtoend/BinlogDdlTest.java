package dev.tidemark.connectors.mysql.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.Result;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A row is read as it was written, whatever DDL comes before and after it. */
class BinlogDdlTest extends BinlogFixture {
  private static final String MIXED =
      "CREATE TABLE t (id int PRIMARY KEY, v enum('open', 'paid'), s set('a', 'b'), n int,"
          + " c varchar(9) CHARSET latin1, d varchar(9))";
  private static final String THERE =
      "ALTER TABLE t MODIFY v enum('draft', 'open', 'paid', 'it''s é'), MODIFY s set('z', 'a',"
          + " 'b'), MODIFY n int unsigned, MODIFY d varchar(9) AFTER n, MODIFY c varchar(9) CHARSET"
          + " utf8mb4";
  private static final String BACK =
      "ALTER TABLE t MODIFY v enum('open', 'paid'), MODIFY s set('a', 'b'), MODIFY n int,"
          + " MODIFY c varchar(9) CHARSET latin1 AFTER n";
  private static final String INSERT =
      "INSERT INTO t (id, v, s, n, c, d) VALUES (2, 'open', 'a', 4000000000, 'é', 'd')";

  @Test
  void columnsThatAreChangedAndChangedBackGiveTheRightValues() {
    source.execute(MIXED, "INSERT INTO t VALUES (1, 'paid', 'b', 1, 'c', 'd')");
    run();
    commitEach(THERE, INSERT.replace("4000000000", "5"), BACK);
    run().quietly();
    assertThat(rows("SELECT * FROM copy ORDER BY id"), is("1|paid|b|1|c|d 2|open|a|5|é|d"));
    commitEach(THERE, "UPDATE t SET n = 4000000000 WHERE id = 2", "UPDATE t SET n = 7", BACK);
    tidemark("run").fails(1, "TM206", "4000000000");
  }

  @Test
  void theBinlogsMetadataShowsDdlThatWasNotLogged() {
    source.execute(MIXED);
    run();
    String off = "SET sql_log_bin = 0";
    commitWithFullMetadata(
        off, THERE, "SET sql_log_bin = 1", INSERT.replace("4000000000", "5"), off, BACK);
    run();
    assertThat(rows("SELECT * FROM copy"), is("2|open|a|5|é|d"));
  }

  @Test
  void aRunThatEndsBetweenTwoAltersGoesOnWithTheColumnsOfThatMoment() {
    entities("t: {read: {sync: {mode: cdc, slice_changes: 1}}}");
    source.execute("CREATE TABLE t (id int PRIMARY KEY, v enum('open', 'paid'))");
    run();
    commitEach(
        "ALTER TABLE t MODIFY v enum('draft', 'open', 'paid')",
        "INSERT INTO t VALUES (1, 'open')",
        "INSERT INTO t VALUES (2, 'open')",
        "ALTER TABLE t MODIFY v enum('open', 'paid')");
    target.execute("ALTER TABLE copy ADD CONSTRAINT first_only CHECK (id < 2)");
    tidemark("run").fails(1, "first_only");
    assertThat(copy(), is("1open"));
    target.execute("ALTER TABLE copy DROP CONSTRAINT first_only");
    run();
    assertThat(copy(), is("1open 2open"));
  }

  @Test
  void routineMigrationsAreQuiet() {
    pipeline(
        "SELECT id, v, e, n FROM {{ source('src', 't') }}",
        MIRROR.replace(")", ", schema_policy: 'evolve')"));
    source.execute(
        "CREATE TABLE t (id bigint AUTO_INCREMENT PRIMARY KEY, old int, v varchar(9) NOT NULL,"
            + " e enum('a'), n decimal(5,2)) CHARSET latin1");
    run();
    List<String> migrations =
        List.of(
            "OPTIMIZE TABLE t",
            "ALTER TABLE t ENGINE = InnoDB, COMMENT 'drop me'",
            "ALTER TABLE t MODIFY v CHARACTER VARYING(300) NOT NULL DEFAULT 'x, y' COMMENT 'first'",
            "/* app */ ALTER TABLE `t` CHANGE COLUMN `e` `e` ENUM('a', \"b\\\\c \", 'f') NULL",
            "ALTER TABLE t ADD COLUMN (a BOOL NOT NULL, b NUMERIC), ADD INDEX i (v), ADD KEY (n)",
            "ALTER TABLE t DROP old, ADD `first` DOUBLE PRECISION FIRST, ADD engine NCHAR(2) AFTER"
                + " id",
            "ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
            "ALTER TABLE t ADD j json, ADD x LONG VARBINARY, ADD y char(2) CHARSET binary AFTER v",
            "ALTER TABLE t MODIFY id INT8 NOT NULL AUTO_INCREMENT, MODIFY n DEC(5, 2) DEFAULT 1.5",
            "ALTER TABLE t ALTER v SET DEFAULT 'z', RENAME INDEX i TO k, RENAME COLUMN a TO z",
            "ALTER TABLE t ADD u text, ADD g int AS (n * 2) VIRTUAL, ADD CONSTRAINT c CHECK (n >"
                + " 0)",
            "ALTER TABLE t DROP CONSTRAINT c, DROP INDEX k, DROP COLUMN `first`, FORCE");
    // RDS starts sessions without a strict mode.
    try (Sql.Held app = source.hold().execute("SET sql_mode = ''")) {
      migrations.forEach(ddl -> app.execute(ddl, "INSERT INTO t (v, e, n) VALUES ('é', 'a', 1)"));
      app.execute("INSERT INTO t (v, e) VALUES ('😀', 2), ('', 3)");
    }
    run().quietly();
    assertMirrored("id, v, e, n");
  }

  @Test
  void ddlThatChangesStoredValuesIsReportedEvenIfItIsUndone() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(9), a decimal(5,2), b int, c set('x', 'y'),"
            + " d enum('open'), e int AS (id) STORED, f datetime(3), g varchar(9), same int)",
        "INSERT INTO t (id, v, a, c, d, f, g) VALUES (1, 'abc', 1.25, 'x,y', 'open', NOW(3), 'é')");
    run();
    commitEach(
        "SET sql_mode = ''",
        "ALTER TABLE t MODIFY v varchar(1), MODIFY a decimal(5,1), MODIFY b int NOT NULL,"
            + " MODIFY c set('y', 'x'), MODIFY d enum('OPEN'), MODIFY f datetime,"
            + " MODIFY g varchar(9) CHARSET ascii, MODIFY same bigint",
        "ALTER TABLE t MODIFY v varchar(9), MODIFY a decimal(5,2), MODIFY b int, MODIFY f"
            + " datetime(3), MODIFY g varchar(9), MODIFY e int AS (id + 1) STORED",
        "SET sql_mode = DEFAULT",
        "ALTER TABLE t MODIFY same int");
    Result warned = run().warns("TM526", "'v'", "'a'", "'b'", "'c'", "'d'", "'e'", "'f'", "'g'");
    assertThat(warned.err(), not(containsString("'same'")));
    tidemark(PrintedFix.of(warned.err(), "TM526").command("run")).succeeds();
    assertMirrored("id, v, a, b, c, d, e, g");
  }

  @Test
  void ddlThatReplacesAColumnOrLosesRowsStopsTheRun() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v char(1), w char(1))",
        "INSERT INTO t VALUES (1, 'v', 'w')");
    run();
    commitEach("ALTER TABLE t CHANGE v w char(1), CHANGE w v char(1)");
    assertStops("another column took that name");
    commitEach("ALTER TABLE t DROP v", "ALTER TABLE t ADD v char(1) FIRST");
    assertStops("dropped and added");
  }

  @Test
  void aRenamedColumnFollowsTheSchemaPolicy() {
    table("(1, 'a')");
    run();
    commitWithFullMetadata("INSERT INTO t VALUES (2, 'b')", "ALTER TABLE t RENAME COLUMN v TO w");
    commitEach("INSERT INTO t VALUES (3, 'c')");
    tidemark("run").fails(1, "TM209", "'v' is gone");
    edit(PIPELINE, "on_delete", "schema_policy: 'evolve', on_delete");
    run().warns("TM522");
    assertThat(rows("SELECT id, v, w FROM copy ORDER BY id"), is("1|a|NULL 2|NULL|b 3|NULL|c"));
  }

  @Test
  void aStatementStopsTheRunOnlyIfItCanReachTheTable() {
    table("(1, 'a')");
    source.execute(
        "CREATE TABLE other (id int)",
        "CREATE TABLE inbox (id int)",
        "CREATE VIEW shown AS SELECT * FROM t",
        "CREATE TRIGGER passes AFTER INSERT ON inbox FOR EACH ROW UPDATE shown SET v = 'b'");
    run();
    commitEach("SET binlog_format = STATEMENT", "INSERT INTO other SELECT id FROM t");
    run().quietly();
    commitEach("SET binlog_format = STATEMENT", "INSERT INTO inbox VALUES (1)");
    assertStops("through 'inbox'");
  }
}
