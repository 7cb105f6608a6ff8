package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Stops commits between their shards, from fixed seeds. A trigger on the ledger fails the chosen
 * shards after all shards have written their rows, so the other shards commit.
 */
class ShardModelTest extends PostgresMirrorFixture {
  private static final int FAULTS = 5;
  private static PostgresServer server;
  private Random random;
  private int versions;

  @BeforeAll
  static void startAServerThatMayCrash() {
    server = PostgresServer.start("fsync = off\n");
  }

  @AfterAll
  static void stopIt() {
    server.stop("immediate");
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("tidemark.seeds", 6));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void nothingIsLostOrDoubledByAFaultBetweenShards(int seed) {
    random = new Random(seed);
    loadTheFirstRows();
    for (int turn = 0; turn < 2 * FAULTS; turn++) {
      change();
      String table = turn < FAULTS ? "history" : "copy";
      target.execute(
          "INSERT INTO victims SELECT 'tidemark_shard_' || shard || '/"
              + table
              + "' FROM unnest(ARRAY["
              + random.nextInt(4)
              + ", "
              + random.nextInt(4)
              + "]) shard");
      runWithFault((seed + turn) % FAULTS);
      target.execute("DELETE FROM victims");
      assertNoVersionTwice();
      change();
      run();
      assertThat(target.rows("TABLE copy ORDER BY id"), is(source.rows("TABLE t ORDER BY id")));
      assertThat(
          target.rows("SELECT v FROM history"),
          hasItems(source.rows("SELECT v FROM t").toArray(String[]::new)));
      assertNoVersionTwice();
    }
    assertNoLeftovers();
  }

  private void loadTheFirstRows() {
    targetDb = server.newDatabase();
    target = targetDb.sql();
    cursorOf("bigint");
    sync("");
    write(
        PIPELINE,
        """
        INSERT INTO [{{ sink('dst', 'copy', strategy: 'merge', publish_connections: 4) }},
                     {{ sink('dst', 'history', duplicates: 'accept', publish_connections: 4) }}]
        """
            + ALL);
    change();
    run();
    target.execute(
        "CREATE TABLE victims (target text)",
        "CREATE SEQUENCE lives MINVALUE -9999 MAXVALUE 9999 START 0 INCREMENT -1",
        """
        CREATE FUNCTION strike() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          IF NEW.target IN (TABLE victims) AND nextval('lives') > 0 THEN
            PERFORM pg_terminate_backend(pg_backend_pid());
          END IF;
          RETURN NEW;
        END $$\
        """,
        "CREATE TRIGGER strike BEFORE UPDATE ON tidemark_commits FOR EACH ROW WHEN (NEW.last_commit"
            + " = OLD.last_commit AND NEW.epoch > OLD.epoch) EXECUTE FUNCTION strike()");
  }

  private void runWithFault(int fault) {
    // With the first fault, only one connection is lost. With the others, each attempt loses one.
    target.execute("SELECT setval('lives', " + (fault == 0 ? 2 : 9999) + ")");
    String before = watermark();
    switch (fault) {
      case 0 -> run().warns("TM537");
      case 1 -> tidemark("run").fails(1, "cannot write dst.");
      case 2 -> crash(new FaultInjector().killedBefore("abandon", 1));
      case 3 -> crash(new FaultInjector().before("abandon", 1, ShardModelTest::crashTarget));
      default -> {
        crash(new FaultInjector().killedBefore("abandon", 1));
        assertThat(shardsAheadOfTheirSink(), is(not("0")));
        crashTarget();
      }
    }
    assertThat(
        "the watermark moves with the last shard", watermark().equals(before), is(fault > 0));
  }

  private String shardsAheadOfTheirSink() {
    return target.value(
        "SELECT count(*) FROM tidemark_commits shard JOIN tidemark_commits sink ON shard.target"
            + " LIKE '%/' || sink.target AND shard.epoch > sink.epoch");
  }

  private static void crashTarget() {
    server.stop("immediate");
    server.resume();
  }

  /** Adds rows, and changes some. Each version has a {@code v} of its own. */
  private void change() {
    for (int i = 0; i < 2; i++) {
      int first = i == 0 ? versions * 10 + 1 : 1 + random.nextInt(versions * 10);
      versions++;
      source.execute(
          "INSERT INTO t SELECT i, i || 'v"
              + versions
              + "', "
              + versions
              + " FROM generate_series("
              + first
              + ", "
              + (first + 9)
              + ") i ON CONFLICT (id) DO UPDATE SET v = excluded.v, ts = excluded.ts");
    }
  }

  private void assertNoVersionTwice() {
    assertThat(target.rows("SELECT v FROM history GROUP BY v HAVING count(*) > 1"), is(empty()));
  }
}
