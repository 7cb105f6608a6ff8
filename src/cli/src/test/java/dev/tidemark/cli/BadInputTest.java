package dev.tidemark.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.cli.Result;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class BadInputTest extends SqliteMirrorFixture {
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

  static Stream<Arguments> mistakes() {
    String yaml = "connections.yml";
    return Stream.of(
        Arguments.of(
            yaml,
            "cursor: ts",
            "cursr: ts",
            2,
            "unknown key 'cursr' (connections.yml:1). Fix: did you mean 'cursor'?"),
        Arguments.of(
            yaml,
            "cursor: ts",
            "cursor: tz",
            1,
            "src.t has no column 'tz' (connections.yml:1). Fix: did you mean 'ts'?"),
        Arguments.of(yaml, "lake: {", "lake: [{", 2, "TM102: malformed YAML"),
        Arguments.of(
            yaml,
            "connector: localfiles",
            "connector: sftp",
            2,
            "the connector 'sftp' is not supported"),
        Arguments.of(yaml, "read: {", "read: {query: 'SELEC 1', ", 1, "syntax error"),
        Arguments.of(
            PIPELINE,
            "SELECT *",
            "SELECT id, vv",
            1,
            "src.t has no column 'vv' (pipelines/t.sql:3). Fix: did you mean 'v'?"),
        Arguments.of(
            PIPELINE, "SELECT *", "SELECT id, upper(vv)", 1, "no column 'vv' (pipelines/t.sql:3)"),
        Arguments.of(PIPELINE, "SELECT *", "SELECT * FORM x", 2, "TM110: malformed SQL"),
        Arguments.of(PIPELINE, "SELECT *", "SELECT id, v::int AS v, ts", 1, "TM209"),
        Arguments.of(PIPELINE, "['id']", "['idd']", 1, "has no column 'idd' (pipelines/t.sql:1)"),
        Arguments.of(PIPELINE, "source('src'", "source('scr'", 2, "did you mean 'src'?"),
        Arguments.of(PIPELINE, ", duplicates: 'accept'", "", 2, "add duplicates: 'accept'"),
        Arguments.of(
            PIPELINE,
            "'merge', keys: ['id']",
            "'replace'",
            2,
            "TM112: replace would leave dst.copy"),
        Arguments.of(
            PIPELINE,
            "'append', duplicates: 'accept'",
            "'merge'",
            2,
            "files cannot be merged into"),
        Arguments.of(PIPELINE, "'log',", "'log', path: '../out',", 2, "leaves the root"),
        Arguments.of(PIPELINE, "'dst', 'copy'", "'src', 't'", 2, "both read and written"),
        Arguments.of(
            PIPELINE,
            "'t') }}",
            "'t') }} WHERE ts > {{ watermark('src', 't') }}",
            2,
            "keep one of the two forms"),
        Arguments.of(PIPELINE, "'t') }}", "'t', partitions: 2) }}", 2, "keep them in one place"),
        Arguments.of(PIPELINE, "SELECT", "{{ if x }} SELECT", 2, "template control flow"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeGivesItsCausePlaceAndFix(
      String file, String from, String to, int exit, String message) {
    edit(file, from, to);

    tidemark("run").fails(exit, message);
    tidemark("validate", "--connect").fails(exit, message);
  }

  @Test
  void allOfAProjectsErrorsAreReportedTogether() {
    edit("connections.yml", "root: lake", "rot: lake");
    write("pipelines/a.sql", "SELECT {{ var('nope') }}");
    write("pipelines/b.sql", "\nSELEC 1");

    Result result =
        tidemark("validate")
            .fails(2, "(connections.yml:3)", "(pipelines/a.sql:1)", "(pipelines/b.sql:2)");

    assertThat(result.err().lines().count(), is(3L));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "run --untill-caught-up|did you mean '--until-caught-up'?",
        "rnu|did you mean 'run'?",
        "run tt|did you mean 't'?",
        "run --runner flnk|unknown runner",
        "run --from 1|go together",
        "run --parallel-slices 0|out of range",
        "run --vars [1]|JSON object",
        "run --log-format xml|text or json",
        "run --select tag:x|matches no pipeline",
        "run -- --nonsense=1|a Beam option is wrong",
        "run --from 2024-02-01 --to 2024-01-01|--from is past --to",
        "reset|nothing to reset",
        "state set src.t|--value",
        "init --from x|--driver-jar",
        "init|exists already"
      })
  void badUsageExitsWithTwo(String line, String message) {
    tidemark(line.split(" ")).fails(2, message);
  }
}
