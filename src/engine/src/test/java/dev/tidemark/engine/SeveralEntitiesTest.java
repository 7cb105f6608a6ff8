package dev.tidemark.engine;

import static dev.tidemark.spi.problem.ErrorCode.READ_FAILED;
import static dev.tidemark.spi.problem.ErrorCode.RECOVERED;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The entities of one flow commit together. */
class SeveralEntitiesTest extends EngineFixture {
  @Override
  List<Flow> flows() {
    FlowInput first = input(source, "t");
    FlowInput second = input(source, "u");
    return List.of(
        new Flow(
            List.of(first, second),
            List.of(output(first, "copy", APPEND), output(second, "log", APPEND))));
  }

  @BeforeEach
  void loadBothAndAddMore() {
    source.createTable("u", columns("bigint"), "id");
    source.begin().put("t", "1|t|2024-01-01").put("u", "1|u|1").commit();
    run();
    source.begin().put("t", "2|t|2024-01-02").put("u", "2|u|2").commit();
  }

  private List<String> watermarks() {
    return List.of(watermark(), String.valueOf(state.read("src.u").committed().watermark()));
  }

  @Test
  void aKillBetweenTheirSinksMovesNeitherWatermarkUntilBothAreDone() {
    crash(new CallScript().killedAfter("publish dst.copy", 1));
    assertThat(watermarks(), contains("2024-01-01", "1"));
    run().warns(RECOVERED);
    assertThat(watermarks(), contains("2024-01-02", "2"));
    assertHold("1t 2t", "1u 2u");
  }

  @Test
  void aFailedReadOfOneHoldsBackTheOther() {
    attempt(new CallScript().before("finish dst.log", 1, CallScript::failRead)).fails(READ_FAILED);
    assertHold("1t", "1u");
    run();
    assertHold("1t 2t", "1u 2u");
  }

  @Test
  void oneWithNothingNewGetsNoRowAgain() {
    run();
    put("3|t|2024-01-03");
    run();
    assertHold("1t 2t 3t", "1u 2u");
  }
}
