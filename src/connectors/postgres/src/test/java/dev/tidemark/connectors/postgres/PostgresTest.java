package dev.tidemark.connectors.postgres;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.TableContract;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("postgres")
class PostgresTest extends TableContract {
  private final PostgresDb db = PostgresServer.shared().newDatabase();

  @Override
  protected String connection() {
    return db.settings();
  }

  @Override
  protected Sql sql() {
    return db.sql();
  }

  @Test
  void aMergeNoticesARowThatATriggerDrops() {
    sql()
        .execute(
            "CREATE TABLE t (c0 bigint, c1 text)",
            "CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
            "CREATE TRIGGER skip BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.c0 = 2) EXECUTE FUNCTION"
                + " skip()");
    SinkLoad.Merge merge = new SinkLoad.Merge(List.of("c0"), List.of(), false, false);

    assertThat(
        assertThrows(TidemarkException.class, () -> commit(merge, false, "1|a", "2|b"))
            .getMessage(),
        containsString("took 1 of 2 rows"));
  }

  @Test
  void aDomainDoesNotHideThatTheTargetIsZoned() {
    sql().execute("CREATE DOMAIN instant AS timestamptz", "CREATE TABLE t (c0 instant)");
    SinkLoad load =
        ConnectorUnderTest.load(1, 0, SampleBatches.schema(List.of("timestamp")), null, false);

    assertThat(
        assertThrows(TidemarkException.class, () -> sink.check(load)).getMessage(),
        containsString("AT TIME ZONE"));
  }

  @Test
  void theClockIsInTheDatabasesOwnZone() {
    sql().execute("ALTER DATABASE " + db.name() + " SET timezone = 'America/Denver'");
    try (Source source = specs.source("")) {
      assertThat(source.now().orElseThrow().getZone(), is(ZoneId.of("America/Denver")));
    }
  }

  /** Our encoder and decoder could agree on a mistake. The server's own text would not. */
  @Test
  void theServerReadsOurNumbersAsWeMeantThem() {
    Batch batch =
        SampleBatches.random(
            SampleBatches.schema(
                List.of(
                    "decimal(4,0)",
                    "decimal(18,5)",
                    "decimal(18,18)",
                    "decimal(38,10)",
                    "decimal(9,1)",
                    "uuid")),
            new Random(5),
            2000);
    SinkLoad load = ConnectorUnderTest.load(1, 0, batch.schema(), null, false);

    sink.publish(load, List.of(ConnectorUnderTest.stage(sink, load, 0, batch)), "{}");

    assertThat(
        sql()
            .rows("SELECT c0::text, c1::text, c2::text, c3::text, c4::text, c5::text FROM t")
            .stream()
            .sorted()
            .toList(),
        is(SampleBatches.text(batch).stream().sorted().toList()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", partition_column: 'skewed'", ", partition_column: 'name'"})
  void splitsCoverEveryRowOnceWhateverTheKeyHolds(String column) {
    sql()
        .execute(
            "CREATE TABLE t AS SELECT i AS id, nullif(i / 90, 0) AS skewed, 'it''s ' || i AS name"
                + " FROM generate_series(1, 100) i",
            "ALTER TABLE t ADD PRIMARY KEY (id)");

    assertThat(
        contents(", partitions: 3" + column),
        is(sql().rows("SELECT * FROM t").stream().sorted().toList()));
  }

  @Test
  void aFewLargeRowsAreDividedToo() {
    sql()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY, v text)",
            "ALTER TABLE t ALTER v SET STORAGE EXTERNAL",
            "INSERT INTO t SELECT i, repeat('x', 400000) FROM generate_series(1, 300) i",
            "ANALYZE t");
    try (Source source = specs.source("")) {
      ScanRequest scan = new ScanRequest(source.describe().columns(), null);
      assertThat(source.split(scan, 2, 8).ids(), contains("\"id\" <= '150'", "\"id\" > '150'"));
    }
  }

  @Test
  void evolveLengthensTextAndAddsDigitsToTimes() {
    sql().execute("CREATE TABLE t (c0 varchar(2) NOT NULL, c1 timestamp(0), c2 inet)");
    commitTo(
        specs.sink(", schema_policy: 'evolve'"),
        SampleBatches.schema(List.of("varchar", "timestamp", "varchar")),
        null,
        "long|2024-01-01 00:00:00.5|10.0.0.0/8");
    assertThat(
        sql().rows("SELECT pg_typeof(c0), c0, c1::text, pg_typeof(c2) FROM t"),
        contains("text|long|2024-01-01 00:00:00.5|inet"));
  }

  @Test
  void evolveNeverPadsTheValuesThatAreThere() {
    sql().execute("CREATE TABLE t (c0 varchar(2))", "INSERT INTO t VALUES ('a ')");
    commitTo(
        specs.sink(", schema_policy: 'evolve'"),
        Schema.of(new Column("c0", DataType.TEXT, new NativeType("postgres", "character(4)"))),
        null,
        "long");
    assertThat(contents(""), contains("a ", "long"));
  }
}
