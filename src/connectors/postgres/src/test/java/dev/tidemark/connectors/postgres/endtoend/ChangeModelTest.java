package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random transactions, runs and crashes, against what the source held after each commit. */
class ChangeModelTest extends PostgresLogFixture {
  private static final int KEYS = 8;
  private static final int TRANSACTIONS = 60;
  private static final String STATE = "SELECT concat(id, '=', v, ':', n) FROM ";
  private static final List<String> STEPS =
      List.of(
          "finish dst",
          "publish dst.copy",
          "publish dst.history",
          "publish dst.soft",
          "compareAndSet state");

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("tidemark.seeds", 6));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aMergeEqualsTheSourceAndAHistoryHasItsStateAtEveryCommit(int seed) {
    Random random = new Random(seed);
    entities("t: {read: {sync: {mode: cdc, slice_changes: 25}}}");
    pipeline(ALL + (seed % 2 == 0 ? " WHERE n <> 0" : ""), MIRROR, HISTORY, SOFT);
    String state = STATE + "t" + (seed % 2 == 0 ? " WHERE n <> 0" : "") + " ORDER BY id";
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text, n int)", "INSERT INTO t VALUES (1, 'a', 1)");
    setup();
    run();
    Map<String, List<String>> states = new LinkedHashMap<>();
    try (Sql.Held writer = source.hold()) {
      for (int i = 0; i < TRANSACTIONS; i++) {
        writer.execute("BEGIN");
        IntStream.rangeClosed(0, random.nextInt(5))
            .forEach(step -> writer.execute(statement(random)));
        writer.execute(random.nextInt(8) == 0 ? "ROLLBACK" : "COMMIT");
        states.put(writer.rows("SELECT clock_timestamp()").get(0), writer.rows(state));
        if (random.nextInt(15) == 0) {
          tidemark(
              new FaultInjector()
                  .killedAfter(STEPS.get(random.nextInt(STEPS.size())), 1 + random.nextInt(2)),
              "run");
        }
      }
    }
    run("--parallel-slices", "3");
    assertThat(target.rows(STATE + "copy ORDER BY id"), is(source.rows(state)));
    assertThat(
        target.rows(STATE + "soft WHERE _deleted_at IS NULL ORDER BY id"), is(source.rows(state)));
    try (Sql.Held reader = target.hold()) {
      states.forEach(
          (time, rows) ->
              assertThat(
                  time,
                  reader.rows(
                      STATE
                          + "history WHERE tstzrange(valid_from, valid_to) @> '"
                          + time
                          + "'::timestamptz ORDER BY id"),
                  is(rows)));
    }
    history();
    assertThat(
        rows(
            "SELECT a.id FROM history a JOIN history b ON (a.id, a.valid_to, a.n) = (b.id,"
                + " b.valid_from, b.n) AND a.v IS NOT DISTINCT FROM b.v"),
        is(""));
  }

  private static String statement(Random random) {
    int key = random.nextInt(KEYS);
    int other = random.nextInt(KEYS);
    String value = List.of("'a'", "'b'", "NULL").get(random.nextInt(3));
    int choice = random.nextInt(40);
    if (choice == 0) {
      return "TRUNCATE t";
    }
    return switch (choice % 8) {
      case 0 -> "DELETE FROM t WHERE id = " + key;
      case 1 ->
          "UPDATE t SET id = "
              + other
              + " WHERE id = "
              + key
              + " AND NOT EXISTS (SELECT FROM t WHERE id = "
              + other
              + ")";
      case 2 -> "UPDATE t SET n = (n + 1) % 3 WHERE id <= " + key;
      case 3 -> "SAVEPOINT s; DELETE FROM t; ROLLBACK TO s";
      default ->
          "INSERT INTO t VALUES ("
              + key
              + ", "
              + value
              + ", "
              + other % 3
              + ") ON CONFLICT (id) DO UPDATE SET v = excluded.v";
    };
  }
}
