package dev.tidemark.connectors.postgres.endtoend;

import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LateCommitTest extends PostgresMirrorFixture {
  private static final String IDENTITY = "bigint GENERATED ALWAYS AS IDENTITY";

  private static String add(int id) {
    return "INSERT INTO t (id, v) VALUES (" + id + ", 'a')";
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"timestamp DEFAULT localtimestamp", "timestamptz DEFAULT now()", IDENTITY})
  void case1ARowThatCommitsLateIsLoadedOnceWithOnlySelectGranted(String type) {
    cursorOf(type);
    String reader = "reader_" + sourceDb.name();
    source.execute(
        "CREATE ROLE " + reader + " LOGIN PASSWORD '" + PostgresServer.PASSWORD + "'",
        "GRANT SELECT ON t TO " + reader);
    edit(
        "connections.yml",
        sourceDb.name() + ", user: postgres",
        sourceDb.name() + ", user: " + reader);
    try (Sql.Held late = source.hold().execute("BEGIN", add(1))) {
      source.execute(add(2));
      run().quietly();
      assertBothHold("2a");
      late.execute("COMMIT");
    }

    run().quietly();
    runIdle();

    assertMirrored();
  }

  @Test
  void aTransactionThatHasNotYetWrittenHoldsTheFloorAcrossRuns() {
    cursorOf("timestamp DEFAULT localtimestamp");
    source.execute(add(1));
    run();
    try (Sql.Held late = source.hold().execute("BEGIN", "SELECT 1")) {
      source.execute(add(2));
      run();
      source.execute(add(3));
      run();
      late.execute("SAVEPOINT inner_work", add(4), "RELEASE inner_work", "COMMIT");
    }

    run().prints("lake.log: 1 read");

    assertMirrored();
    tidemark("plan").prints("nothing new");
  }

  @Test
  void aTransactionIsFollowedWhenItIsPrepared() {
    cursorOf(IDENTITY);
    source.execute(add(1));
    run();
    try (Sql.Held late = source.hold().execute("BEGIN", add(2))) {
      source.execute(add(3));
      run();
      late.execute("PREPARE TRANSACTION 'late'");
    }
    source.execute(add(4));
    run();
    source.execute("COMMIT PREPARED 'late'");

    run();

    assertMirrored();
  }

  @Test
  void theFloorRisesAgainOnceTheTransactionHasEnded() {
    cursorOf(IDENTITY);
    try (Sql.Held idle = source.hold().execute("BEGIN", "SELECT 1")) {
      source.execute(add(1), add(2));
      run();
      idle.execute("ROLLBACK");
    }
    runIdle();
    source.execute(add(3));

    tidemark("plan").prints("slice 1: ts >= 2 AND ts <= 3");
  }

  @Test
  void aSequenceWithACacheGetsAWarningUntilLookbackIsSet() {
    cursorOf(IDENTITY + " (CACHE 20)");
    source.execute(add(1));
    run().warns("TM511", "cache", "lookback");

    sync("lookback: 100");

    run().quietly();
  }
}
