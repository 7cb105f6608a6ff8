package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.cli.Result;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The log gives the values that a snapshot gives, and a run tells of DDL that changes values. */
class PostgresLogValuesTest extends PostgresLogFixture {
  private void assertWarnsOf(List<String> columns, String... changes) {
    commitEach(changes);
    List<String> warned =
        Pattern.compile("TM526: column '(\\w+)'")
            .matcher(run().err())
            .results()
            .map(found -> found.group(1))
            .sorted()
            .toList();
    assertThat(warned, is(columns));
  }

  @Test
  void aRenamedLabelOrAChangedFieldIsReportedWhereverItIsNested() {
    source.execute(
        "CREATE TYPE stage AS ENUM ('open', 'paid')",
        "CREATE DOMAIN checked AS stage",
        "CREATE TYPE pair AS (s checked[], n int)",
        "CREATE TYPE span AS RANGE (subtype = stage)",
        "CREATE TABLE t (id int PRIMARY KEY, v stage, w stage[], x checked, y pair, z span)",
        "INSERT INTO t VALUES (1, 'open', '{open}', 'open', '({open},1)', '[open,paid]')");
    setup();
    run();
    assertFollows(
        "ALTER TYPE stage ADD VALUE 'draft' BEFORE 'open'",
        "ALTER TYPE pair RENAME ATTRIBUTE n TO m",
        "ALTER DOMAIN checked RENAME TO sound",
        "INSERT INTO t VALUES (2, 'draft')",
        "VACUUM FULL t");
    assertWarnsOf(
        List.of("v", "w", "x", "y", "z"), "ALTER TYPE stage RENAME VALUE 'open' TO 'unpaid'");
    assertWarnsOf(List.of("y"), "ALTER TYPE pair ADD ATTRIBUTE more int");
    assertWarnsOf(
        List.of("w"),
        "ALTER TYPE stage ADD VALUE 'shiped'",
        "UPDATE t SET w = '{shiped}'",
        "ALTER TYPE stage RENAME VALUE 'shiped' TO 'shipped'");
    run("--full-refresh");
    assertSameRows();
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "varchar(20)"})
  void aRewriteThatKeepsTheTypeIsReportedAndRoutineChangesAreNot(String type) {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v " + type + ", n numeric(9,2), w varchar(5))",
        "INSERT INTO t VALUES (1, 'a', 1.25, 'w')");
    setup();
    run();
    assertFollows(
        "ALTER TABLE t ALTER v SET DEFAULT 'x', ALTER n SET NOT NULL, ALTER w TYPE varchar(9)",
        "VACUUM FULL t");
    assertWarnsOf(
        List.of("n"),
        "ALTER TABLE t ALTER n TYPE numeric(9,0)",
        "ALTER TABLE t ALTER n TYPE numeric(9,2)");
    commitEach("ALTER TABLE t ALTER v TYPE " + type + " USING upper(v)", "CLUSTER t USING t_pkey");
    Result warned = run().warns("TM526", "'v'", "rewritten by ALTER TABLE");
    tidemark(PrintedFix.of(warned.err(), "TM526").command("verify"));
    assertSameRows();
  }

  @Test
  void aNewColumnWithADefaultIsReportedThoughTheTargetHasItAlready() {
    table("(1, 'a')");
    run();
    target.execute("ALTER TABLE copy ADD n int");
    assertWarnsOf(List.of("n"), "ALTER TABLE t ADD n int DEFAULT 7");
  }

  @Test
  void betweenTwoServersTheLogTakesEveryValueThatTheSnapshotTakes() {
    pipeline(ALL, MIRROR, HISTORY);
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v int[], w text[], n numeric(9,2), big int[])",
        "ALTER TABLE t ALTER big SET STORAGE EXTERNAL",
        "INSERT INTO t VALUES (1, '{{1,2},{3,4}}', '[0:1]={a,\"b c\"}', 'NaN', array_fill(7,"
            + " ARRAY[40, 40]))");
    setup();
    run();
    commitEach(
        "INSERT INTO t VALUES (2, '[0:1]={7,8}', '{{a,NULL},{\"}\",é}}', 'NaN')",
        "UPDATE t SET n = 1.5 WHERE id = 1");
    run().quietly();
    assertSameRows();
    assertFollows("UPDATE t SET v = v");
    assertThat(
        rows("SELECT id, v FROM history ORDER BY id, valid_from"),
        is("1|{{1,2},{3,4}} 1|{{1,2},{3,4}} 2|[0:1]={7,8}"));
  }

  @Test
  void verifyLeavesOutAChangeToAnArrayThatWaitsInTheLog() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v int[], n numeric(9,2))",
        "INSERT INTO t VALUES (1, '{1}', 1)");
    setup();
    run();
    commitEach("INSERT INTO t VALUES (2, '{{2},{3}}', 'NaN')");
    tidemark("verify").succeeds();
    assertFollows();
    tidemark("verify").succeeds();

    target.execute("UPDATE copy SET v = '{2,3}' WHERE id = 2");
    tidemark("verify", "--repair");
    assertSameRows();
  }

  /** With SQL in the pipeline, the snapshot's values are decoded too. */
  @Test
  void rareTypesComeFromTheLogAsTheyDoFromASnapshot() {
    pipeline(ALL + " WHERE id > 0", MIRROR);
    source.execute(
        "CREATE DOMAIN code AS char(4)",
        "CREATE DOMAIN flag AS boolean",
        "CREATE DOMAIN host AS inet",
        "CREATE DOMAIN frame AS box",
        "CREATE DOMAIN codes AS code[]",
        "CREATE TYPE pair AS (at timestamptz, f float8, b bytea, i interval, j jsonb, ok boolean)",
        """
        CREATE TABLE t (id int PRIMARY KEY, a code[], b flag[], c host[], d frame[], e box[], f codes, g pair, h pair[],
          i xml, j xml[], k jsonb[], l json[], m char(3)[], n cidr, o "char", p name, q tsvector, r int4multirange,
          s oid, u pg_lsn, w macaddr, x point, y varbit, z numeric(3,5), aa real[], ab time[], ac date[], ad jsonpath,
          ae int2vector, af regclass, ag uuid[], ah interval[], ai numeric(9,2)[], aj jsonb)\
        """);
    setup();
    run();
    commitEach(
        """
        INSERT INTO t SELECT 1, '{a,"b "}', '{t,f,NULL}', '{10.0.0.1,::1}', '{NULL;(1,1),(0,0)}', '{NULL;(1,1),(0,0)}', '{x}', p, ARRAY[p],
          x, ARRAY[x], ARRAY['{"a": [1.10, "\\u00e9\\n"]}'::jsonb, 'null'], ARRAY['{"a":  1e2}'::json], '{a}', '10.0.0.1', 'x', 'n', 'a b', '{[1,3)}',
          4000000000, '1/2', '08:00:2b:01:02:03', '(0.1,1e300)', '01', 0.00123, '{0.1,-0,NaN}', '{24:00}', '{infinity,"0044-03-15 BC"}', '$.a',
          '1 2', 't', ARRAY[gen_random_uuid()], '{"1 day","-25:00"}', '{1.5,-0.01}', '{"n": 1e400, "z": -0.0, "d": 12345678901234567890.10}'
        FROM CAST(ROW('2024-01-01 10:00+05', 0.1, '\\x00', '1 day', '{"a": 1.0}', true) AS pair) r, LATERAL (SELECT r AS p) l,
          XMLPARSE(DOCUMENT '<?xml version="1.0"?><a/>') x\
        """);
    run().quietly();
    String all = "SELECT key || '=' || value FROM copy whole, json_each_text(to_json(whole))";
    List<String> logged = target.rows(all);
    run("--full-refresh");
    assertThat(logged, hasSize(35));
    assertThat(logged, is(target.rows(all)));
  }

  @ParameterizedTest
  @CsvSource({"numeric, 1.0, 1.00", "interval, 1 day, 24:00:00", "float8, 0, -0", "jsonb, 1.0, 1"})
  void aKeyThatIsWrittenDifferentlyStaysOneRow(String type, String first, String second) {
    source.execute(
        "CREATE TABLE t (id " + type + " PRIMARY KEY, v text)",
        "INSERT INTO t VALUES ('" + first + "', 'a')");
    setup();
    run();
    assertFollows("UPDATE t SET id = '" + second + "', v = 'b'");
    assertFollows("DELETE FROM t", "INSERT INTO t VALUES ('" + first + "', 'c')");
  }
}
