package dev.tidemark.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.testing.cli.FaultInjector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChecksTest extends SqliteMirrorFixture {
  private void checks(String pipeline, String... checks) {
    write(
        "pipelines/configs/" + pipeline + ".yml",
        "checks:\n  - " + String.join("\n  - ", checks) + "\n");
  }

  @Test
  void aFailingCheckShowsItsRowsAndHoldsBackTheSliceButNotThoseBeforeIt() {
    sync("max_window: 1d");
    checks(
        "t",
        "not_null: [V]",
        "accepted_values: {column: v, values: [a]}",
        "unique: [ts]",
        "row_count: {max: 2}",
        "custom_sql: {name: small, sql: 'SELECT id FROM staging.t WHERE id > 3;'}");
    insert(1, "2024-01-01");
    source.execute(
        "INSERT INTO t VALUES (2, NULL, '2024-03-01'), (3, 'b', '2024-03-01'), (4, 'a',"
            + " '2024-03-01')");

    tidemark("run", "--until-caught-up", "--parallel-slices", "2")
        .fails(
            1,
            "TM219",
            "(pipelines/configs/t.yml:2)",
            "not_null(V) of 't' failed: 1 row with NULL: (id = '2', v = NULL, ts = '2024-03-01"
                + " 00:00:00')",
            "1 row with another value: (id = '3'",
            "times = '3'",
            "3 rows, more than 2",
            "'small' of 't' failed: 1 row found: (id = '4')");

    assertBothHold("1a");
    assertThat(watermark(), is("2024-01-01T00:00:00.000000"));
    assertNoLeftovers();
    source.execute("DELETE FROM t WHERE id > 2", "UPDATE t SET v = 'a'");
    run().quietly();
    assertBothHold("1a 2a");
  }

  @Test
  void aWarningHoldsNothingBackAndRowsCanBeKeptOutOfTheMessage() {
    checks(
        "t", "{accepted_values: {column: v, values: [x], sample_values: false}, severity: warn}");
    fill(7, "'2024-01-01'");

    assertThat(
        run().warns("TM528", "7 rows with another value").err(), not(containsString("id =")));

    assertMirrored();
  }

  @Test
  void aPipelineWithNoSinkAndOneThatAggregatesAreCheckedToo() {
    read("");
    write("pipelines/clean.sql", ALL + " WHERE id > 1");
    write(
        PIPELINE,
        "INSERT INTO {{ sink('dst', 'copy', strategy: 'replace') }} SELECT count(*) AS id, 'a' AS v"
            + " FROM {{ ref('clean') }}");
    checks("clean", "row_count: {min: 2}");
    checks("t", "accepted_values: {column: id, values: [2]}");
    tidemark("run")
        .fails(
            1,
            "of 'clean' failed: the slice has 0 rows",
            "of 't' failed: 1 row with another value: (id = '0'");
    fill(3, "NULL");

    run().quietly();

    assertThat(copy(), is("2a"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"'dst', 'copy', strategy: 'merge'", "'lake', 'log', duplicates: 'accept'"})
  void freshnessFailsEvenWhenNothingIsNewAndHoldsNothingBack(String sink) {
    write(PIPELINE, "INSERT INTO {{ sink(" + sink + ") }} " + ALL);
    checks("t", "freshness: {column: ts, max_age: 1h}");
    insert(1, "2024-01-01 09:00");
    insert(2, "2204-01-01");

    tidemark("run")
        .fails(1, "TM219", "2024-01-01T09:00:00", "older than 'max_age'")
        .prints("2 inserted");
    tidemark("run").fails(1, "TM219");
    tidemark(new FaultInjector().at("2024-01-01T09:59:00Z"), "run").succeeds();
  }

  @Test
  void aCheckThatMakesNoSenseIsRefused() {
    checks(
        "t",
        "not_nul: [id]",
        "row_count: {}",
        "freshness: {column: ts}",
        "{unique: [id], not_null: [id]}");
    tidemark("validate")
        .fails(2, "did you mean 'not_null'", "has no range", "'max_age' is missing", "2 kinds");
    checks("t", "unique: [idd]");
    tidemark("validate", "--connect").fails(1, "TM202", "did you mean 'id'");
    write("pipelines/unused.sql", "SELECT 1 AS id");
    checks("unused", "unique: [id]");
    tidemark("validate").fails(2, "would never run");
  }
}
