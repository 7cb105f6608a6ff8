package dev.tidemark.connectors.postgres.endtoend;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import dev.tidemark.testing.cli.Result;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many small tables, whose flows are planned side by side and loaded in shared pipelines. */
class OverlappingFlowsTest extends PostgresMirrorFixture {
  private static final List<String> TABLES =
      IntStream.range(10, 22).mapToObj(i -> "t" + i).toList();

  @BeforeEach
  void createTables() {
    Folders.delete(folder.resolve(PIPELINE));
    for (String table : TABLES) {
      source.execute(
          "CREATE TABLE " + table + " (id int PRIMARY KEY, v text, ts int)",
          "CREATE INDEX ON " + table + " (ts)");
      pipeline(table, "src", table);
    }
    addRow(1);
  }

  private void pipeline(String table, String connection, String from) {
    write(
        "pipelines/" + table + ".sql",
        "INSERT INTO [{{ sink('dst', '"
            + table
            + "', strategy: 'merge') }}, {{ sink('lake', '"
            + table
            + "', duplicates: 'accept') }}] SELECT * FROM {{ source('"
            + connection
            + "', '"
            + from
            + "', sync: {mode: 'incremental', cursor: 'ts'}) }}");
  }

  private void addRow(int id) {
    source.execute(
        TABLES.stream()
            .map(
                table ->
                    "INSERT INTO " + table + " VALUES (" + id + ", '" + table + "', " + id + ")")
            .toArray(String[]::new));
  }

  private static List<String> allRows(Sql database, List<String> tables) {
    return database.rows(
        tables.stream()
            .map(table -> "TABLE " + table)
            .collect(joining(" UNION ALL ", "", " ORDER BY v, id")));
  }

  private void assertLoadedOnce() {
    List<String> rows = allRows(source, TABLES);
    assertThat(allRows(target, TABLES), is(rows));
    assertThat(parquet("lake", "FROM files ORDER BY v, id"), is(rows));
    assertNoLeftovers();
  }

  /** Holds the load of one table back until a later table has been planned. */
  private static FaultInjector overlapping(String earlier, String later) {
    CompletableFuture<Boolean> isPlanned = new CompletableFuture<>();
    return new FaultInjector()
        .after("split src." + later, 1, () -> isPlanned.complete(true))
        .before("stage dst." + earlier, 1, () -> isPlanned.orTimeout(30, SECONDS).join());
  }

  @Test
  void laterTablesArePlannedEarlyAndStillPublishInOrder() {
    List<String> published = new CopyOnWriteArrayList<>();
    FaultInjector faults = overlapping("t14", "t16");
    TABLES.forEach(table -> faults.after("publish dst." + table, 1, () -> published.add(table)));

    Result result = tidemark(faults, "run", "--log-format", "json").succeeds().quietly();

    assertThat(published, is(TABLES));
    assertThat(
        result.events("node_completed").stream()
            .map(event -> event.path("name").asText())
            .filter(name -> name.startsWith("src."))
            .toList(),
        is(TABLES.stream().map(table -> "src." + table).toList()));
    assertLoadedOnce();
    runIdle().quietly();
  }

  @Test
  void aTargetFindsTheRowsThatItRefersToInAnEarlierTable() {
    run();
    for (int i = 1; i < TABLES.size(); i++) {
      target.execute(
          "ALTER TABLE " + TABLES.get(i) + " ADD FOREIGN KEY (id) REFERENCES " + TABLES.get(i - 1));
    }
    addRow(2);

    tidemark(overlapping("t14", "t16"), "run").succeeds();

    assertLoadedOnce();
  }

  @Test
  void aTableIsNotReadBeforeAnEarlierFlowHasWrittenIt() {
    write(
        "connections.yml",
        Folders.read(folder.resolve("connections.yml")) + "same: {" + targetSettings() + "}\n");
    pipeline("u", "same", "t21");
    run();
    addRow(2);

    run();

    assertThat(target.rows("TABLE u ORDER BY id"), contains("1|t21|1", "2|t21|2"));
  }

  @Test
  void aFailedTableLeavesTheOthersLoaded() {
    run();
    target.execute("ALTER TABLE t16 ADD CONSTRAINT small CHECK (id < 2)");
    addRow(2);

    tidemark(overlapping("t14", "t16"), "run").fails(1, "t16", "small");

    List<String> others = TABLES.stream().filter(table -> !table.equals("t16")).toList();
    assertThat(allRows(target, others), is(allRows(source, others)));
    assertThat(target.rows("SELECT id FROM t16"), contains("1"));
    target.execute("ALTER TABLE t16 DROP CONSTRAINT small");
    run();
    assertLoadedOnce();
  }

  @Test
  void withFailFastNoTableAfterAFailureIsLoaded() {
    run();
    target.execute("ALTER TABLE t16 ADD CHECK (id < 2)");
    addRow(2);

    tidemark("run", "--fail-fast").fails(1, "t16");

    assertThat(
        allRows(target, TABLES).stream().filter(row -> row.startsWith("2|")).toList(),
        is(TABLES.subList(0, 6).stream().map(table -> "2|" + table + "|2").toList()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"finish lake.t16", "publish dst.t16", "publish lake.t16"})
  void theRunAfterAKillLoadsEachRowOnce(String step) {
    crash(overlapping("t14", "t16").killedAfter(step, 1));
    addRow(2);

    run();

    assertLoadedOnce();
  }

  @Test
  void theRunAfterACancelledOneLoadsEachRowOnce() {
    crash(overlapping("t14", "t16").cancelledAfter("finish dst.t14", 1));

    run();

    assertLoadedOnce();
  }

  @Test
  void tablesThatWaitTooLongForTheirTurnArePlannedAgain() {
    CompletableFuture<Boolean> isPlanned = new CompletableFuture<>();
    FaultInjector faults =
        new FaultInjector()
            .before("split src.t16", 1, () -> isPlanned.complete(true))
            .before(
                "split src.t15",
                1,
                () -> {
                  isPlanned.orTimeout(30, SECONDS).join();
                  new CompletableFuture<>().completeOnTimeout(true, 12, SECONDS).join();
                  source.execute("INSERT INTO t16 VALUES (2, 't16', 2)");
                });

    tidemark(faults, "run").succeeds();

    // Only a second plan can have found the row that was added during the wait.
    assertLoadedOnce();
  }
}
