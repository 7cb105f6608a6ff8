package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;
import static org.hamcrest.Matchers.not;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import dev.tidemark.testing.cli.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Interleaves writes, open transactions and runs that fail at every step, from fixed seeds. Each
 * version of a row has a {@code v} of its own, so one that arrives twice shows.
 */
class ModelTest extends PostgresMirrorFixture {
  private static final int RUNS = 12;
  private static final List<String> STEPS =
      List.of(
          "prepare dst.copy",
          "forEach src",
          "write dst.history",
          "finish lake",
          "compareAndSet",
          "publish dst.copy",
          "publish dst.history",
          "publish lake",
          "compareAndSet state");

  private final List<Sql.Held> open = new ArrayList<>();
  private Random random;
  private String now;
  private int versions;
  private boolean parallel;

  @Override
  protected boolean isParallel() {
    return parallel;
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("tidemark.seeds", 6));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theMergeEqualsTheSourceAndNoVersionIsAppendedTwice(int seed) {
    random = new Random(seed);
    parallel = seed % 4 == 1;
    // Three writes in a row share a value, so ties are common.
    boolean numbers = seed % 2 == 0;
    now =
        numbers
            ? "nextval('clock') / 3"
            : "timestamp '2024-01-01' + nextval('clock') / 3 * interval '1 second'";
    cursorOf(numbers ? "bigint" : "timestamp");
    source.execute("CREATE SEQUENCE clock");
    String unit = numbers ? "" : "s";
    read(
        "partitions: 2, sync: {mode: incremental, cursor: ts"
            + List.of(
                    "", ", max_window: 2" + unit, ", max_window: 1" + unit + ", lookback: 2" + unit)
                .get(seed % 3)
            + "}");
    edit(
        PIPELINE,
        "'accept') }} ]",
        "'accept') }}, {{ sink('dst', 'history', duplicates: 'accept') }} ]");
    for (int i = 0; i < RUNS; i++) {
      IntStream.range(0, 1 + random.nextInt(6)).forEach(each -> act());
      Result result =
          tidemark(
              fault(seed * RUNS + i),
              "run",
              "--parallel-slices",
              Integer.toString(1 + random.nextInt(3)));
      assertThat(result.err(), not(matchesPattern("(?s).*(TM213|TM300|TM301: (?!.*killed)).*")));
      assertNoVersionTwice();
    }
    while (!open.isEmpty()) {
      end("COMMIT");
    }

    run("--until-caught-up", "--parallel-slices", "8");

    assertThat(
        target.rows("SELECT * FROM copy ORDER BY id"),
        is(source.rows("SELECT * FROM t ORDER BY id")));
    assertNoVersionTwice();
    String[] current = source.rows("SELECT v FROM t").toArray(String[]::new);
    assertThat(parquet("lake", "SELECT v FROM files"), hasItems(current));
    assertThat(target.rows("SELECT v FROM history"), hasItems(current));
    runIdle();
    assertNoLeftovers();
  }

  private void act() {
    int choice = random.nextInt(10);
    if (choice == 0 && open.size() < 2) {
      open.add(source.hold().execute("BEGIN", change()));
    } else if (choice < 3 && !open.isEmpty()) {
      end(random.nextInt(5) == 0 ? "ROLLBACK" : "COMMIT");
    } else if (choice == 3 && !open.isEmpty()) {
      open.get(0).execute(change());
    } else {
      source.execute(change());
    }
  }

  private void end(String how) {
    open.remove(random.nextInt(open.size())).execute(how).close();
  }

  private String change() {
    String version = "'v" + ++versions + "'";
    return switch (random.nextInt(12)) {
      case 0 ->
          "INSERT INTO t VALUES ("
              + versions
              + ", "
              + version
              + ", "
              + (now.startsWith("next") ? now : "'2204-01-01'")
              + ")";
      case 1, 2, 3, 4 ->
          "UPDATE t SET v = "
              + version
              + ", ts = "
              + now
              + " WHERE id = (SELECT id FROM t WHERE id >= "
              + random.nextInt(versions)
              + " ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)";
      default -> "INSERT INTO t VALUES (" + versions + ", " + version + ", " + now + ")";
    };
  }

  /** The steps are taken in turn, so that each meets each kind of fault. */
  private FaultInjector fault(int turn) {
    String step = STEPS.get(turn % STEPS.size());
    int nth = step.equals("compareAndSet state") ? 2 : 1;
    String change = change();
    FaultInjector faults = new FaultInjector().before("read src", 2, () -> source.execute(change));
    return switch (random.nextInt(7)) {
      case 0 -> faults.killedBefore(step, nth);
      case 1 -> faults.killedAfter(step, nth);
      case 2 -> faults.before(step, nth, FaultInjector::refuse);
      case 3 -> faults.after(step, nth, FaultInjector::dropConnection);
      case 4 ->
          faults.before(
              step,
              nth,
              () -> Folders.files(folder.resolve("lake"), ".staged").forEach(Folders::delete));
      case 5 -> faults.cancelledAfter(step, nth);
      default -> faults;
    };
  }

  private void assertNoVersionTwice() {
    assertThat(parquet("lake", "SELECT v FROM files GROUP BY v HAVING count(*) > 1"), is(empty()));
    if (!target.value("SELECT to_regclass('history')").equals("NULL")) {
      assertThat(target.rows("SELECT v FROM history GROUP BY v HAVING count(*) > 1"), is(empty()));
    }
  }
}
