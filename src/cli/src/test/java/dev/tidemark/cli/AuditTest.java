package dev.tidemark.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;

import dev.tidemark.testing.cli.InboxFixture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuditTest extends InboxFixture {
  @BeforeEach
  void dropFiles() {
    drop("a.csv", 1, "1a");
    drop("deep/b.csv", 2, "2a", "3a");
    drop("c.csv", 3, "4a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id, v", "id, lower(v) AS v"})
  void onlyTheSinkThatAsksIsToldOfTheRunAndTheFile(String columns) {
    edit(PIPELINE, "id, v", columns);
    edit(PIPELINE, "'accept'", "'accept', audit: true");
    String run = run("--log-format", "json").events("").get(0).path("runId").asText();
    assertThat(
        parquet("lake/log", "SELECT id, _source_file FROM files ORDER BY id"),
        contains("1|t/a.csv", "2|t/deep/b.csv", "3|t/deep/b.csv", "4|t/c.csv"));
    assertThat(
        parquet(
            "lake/log",
            "SELECT DISTINCT _run_id, strftime(_loaded_at, '%Y%m%dT%H%M%S%gZ'), typeof(_loaded_at)"
                + " FROM files"),
        contains(run + "|" + run.replaceFirst("-.*", "") + "|TIMESTAMP WITH TIME ZONE"));
    assertThat(target().rows("SELECT * FROM copy WHERE id = 1"), contains("1|a"));
  }

  @Test
  void aMergeThatIsOrderedByAHiddenCursorIsAuditedToo() {
    read("sync: {mode: incremental, cursor: id}");
    edit(PIPELINE, "['id']", "['v'], audit: true");
    edit(PIPELINE, "id, v", "v");
    run();
    assertThat(target().rows("SELECT v, _source_file FROM copy"), contains("a|t/c.csv"));
  }

  @Test
  void aRowOfAnAggregateIsFromNoOneFileAndARowOfATableFromNone() {
    edit(PIPELINE, "'accept'", "'accept', audit: true");
    edit(PIPELINE, "id, v", "count(*) AS id");
    write(
        "pipelines/q.sql",
        "INSERT INTO {{ sink('lake', 'next', audit: true) }} FROM {{ source('dst', 'copy') }}");
    run();
    assertThat(parquet("lake/log", "SELECT id, _source_file FROM files"), contains("4|NULL"));
    assertThat(
        parquet("lake/next", "SELECT column_name FROM (DESCRIBE files)"),
        contains("id", "_loaded_at", "_run_id"));
  }

  @Test
  void aColumnOfTheQueryIsNotOverwritten() {
    edit(PIPELINE, "'accept'", "'accept', audit: true");
    edit(PIPELINE, "id, v", "id, v AS _Run_Id");
    tidemark("run").fails(1, "TM208", "'_run_id'", "lake.log");
  }
}
