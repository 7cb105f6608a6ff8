package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import dev.tidemark.testing.cli.Result;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A run never goes on from its watermark into a table that has lost its rows. */
class EmptiedTargetTest extends PostgresMirrorFixture {
  @BeforeEach
  void loadFourRows() {
    write(
        PIPELINE,
        "INSERT INTO {{ sink('dst', 'copy', strategy: 'merge') }} SELECT id, v FROM {{"
            + " source('src', 't') }}");
    fill(4, "'2024-01-01'");
    run();
  }

  private void assertStopsUntilReloaded() {
    tidemark("run").fails(1, "removed or emptied");
    Result again = tidemark("run").fails(1, "removed or emptied");
    assertThat(copy(), is(""));
    tidemark(PrintedFix.of(again.err(), ErrorCode.OUT_OF_STEP.id()).command("run")).succeeds();
    assertThat(copy(), is("1a 2a 3a 4a 5a"));
  }

  @Test
  void afterACommitThatChangedNoRow() {
    source.execute("UPDATE t SET ts = '2024-01-02'");
    run();
    target.execute("TRUNCATE copy");
    insert(5, "2024-01-03");
    assertStopsUntilReloaded();
  }

  @Test
  void whileACommitIsOpen() {
    insert(5, "2024-01-03");
    crash(new FaultInjector().killedBefore("publish", 1));
    target.execute("TRUNCATE copy");
    assertStopsUntilReloaded();
  }

  @Test
  void butARepairFillsItAgain() {
    target.execute("TRUNCATE copy");
    tidemark("verify", "--repair");
    insert(5, "2024-01-03");
    run();
    assertThat(copy(), is("1a 2a 3a 4a 5a"));
  }
}
