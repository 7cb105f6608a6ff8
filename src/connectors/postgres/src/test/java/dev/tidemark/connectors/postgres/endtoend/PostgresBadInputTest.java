package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.testing.Ports;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import dev.tidemark.testing.cli.Result;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mistakes in a connection, and values that the server refuses. */
class PostgresBadInputTest extends PostgresMirrorFixture {
  @BeforeEach
  void loadOneRowAndAddAnother() {
    insert(1, "2024-01-01");
    run();
    insert(2, "2024-01-02");
  }

  @AfterEach
  void theWatermarkAndTheTargetsStayAsTheyWere() {
    assertBothHold("1a");
    assertThat(watermark(), is("2024-01-01T00:00:00.000000"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "\"password: \"|password:|2|a space after the colon",
        "s3cret|s3cret2|1|check 'user' and 'password'",
        "tide-s3cret|${TIDEMARK_UNSET}|2|TIDEMARK_UNSET is not set",
        "read: {|\"read: {query: 'SELEC 1', \"|1|syntax error"
      })
  void aMistakeGivesItsCausePlaceAndFix(String from, String to, int exit, String message) {
    edit("connections.yml", from, to);

    tidemark("run").fails(exit, message);
    tidemark("validate", "--connect").fails(exit, message);
  }

  @Test
  void aRefusedConnectionIsTriedAgainAndThenExplained() {
    int closed = Ports.free();
    edit(
        "connections.yml",
        sourceDb.port() + ", database: " + sourceDb.name(),
        closed + ", database: x");

    tidemark("run")
        .fails(
            1,
            "attempt 3 of 3",
            "error TM215: cannot connect to 'src' at 127.0.0.1:" + closed,
            "connections.yml:1");
  }

  @Test
  void dataNeverBecomesATerminalEscape() {
    target.execute("ALTER TABLE copy ALTER v TYPE varchar(1)");
    source.execute("UPDATE t SET v = chr(27) || '[2J' WHERE id = 2");

    Result result = tidemark("run").fails(1, "\\u001b[2J");

    assertThat(result.err(), not(containsString("\u001b")));
  }
}
