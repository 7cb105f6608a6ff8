package dev.tidemark.connectors.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.InboxFixture;
import dev.tidemark.testing.cli.Result;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileIncrementTest extends InboxFixture {
  @Test
  void case27AFileIsLoadedOnceWhateverItsTime() {
    drop("a.csv", 9, "1a");
    run().quietly();
    drop("b.csv", 9, "2a");
    drop("c.csv", 8, "3a");
    tidemark("plan").succeeds().prints("by modified time", "2 files, modified from " + at(8));
    run().quietly();
    runIdle().quietly();
    assertBothHold("1a 2a 3a");
    assertThat(watermark(), is(at(9)));
    tidemark("state", "show").prints("3 files on record");
  }

  @Test
  void aFileWithAnotherSizeOrTimeIsLoadedAgainAndNoOldFileIsOpened() {
    drop("a.csv", 1, "1a");
    drop("b.csv", 2, "2a");
    drop("c.csv", 3, "3a");
    run();
    drop("a.csv", 1, "1b", "4b");
    drop("b.csv", 0, "2b");
    write("in/t/c.csv", "id,v\n3,\"\n");
    touch("c.csv", 3);
    drop("empty.csv", 4);
    run().quietly();
    assertThat(
        List.of(copy(), log(), watermark()), contains("1b 2b 3a 4b", "1a 1b 2a 2b 3a 4b", at(4)));
    runIdle();
  }

  @Test
  void theLaterFileWinsAMergeAcrossSplits() {
    drop("z.csv", 1, "1a", "2a");
    drop("b.csv", 2, "1b", "2b");
    drop("c.csv", 2, "2c", "3c");
    drop("a.csv", 3, "3d");
    edit(PIPELINE, "id, v", "id, lower(v) AS v");
    tidemark("plan").prints("in 2 splits");
    run().quietly();
    assertThat(copy(), is("1b 2c 3d"));
  }

  @Test
  void aNewFileGetsTheTypesOfTheOldOnes() {
    write("in/t/a.csv", "id,v\n1,007\n");
    run();
    Folders.delete(folder.resolve("in/t/a.csv"));
    write("in/t/b.csv", "ID,V\n2,8\n");
    run().quietly();
    assertBothHold("1007 28");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "min_age: 2h, sync: {mode: incremental}",
        "sync: {mode: incremental, min_age: 2h}"
      })
  void aYoungFileWaits(String options) {
    read(options);
    drop("a.csv", 1, "1a");
    drop("b.csv", 9, "2a");
    tidemark(new FaultInjector().at(at(10) + "Z"), "run")
        .succeeds()
        .warns("TM521", "1 file of src.t", "t/b.csv");
    assertBothHold("1a");
    run().quietly();
    assertBothHold("1a 2a");
  }

  @Test
  void filesThatChangeOrVanishDuringARunLeaveNoRowAndTheOthersLoad() {
    write("project.yml", "name: inbox\nengine: {threads: 1}");
    drop("a.csv", 1, "1a");
    drop("b.csv", 2, IntStream.range(10, 2000).mapToObj(id -> id + "x").toArray(String[]::new));
    drop("c.csv", 3, "3a");
    drop("d.csv", 4, "4a");
    Runnable change =
        () -> {
          drop("b.csv", 5, "2a");
          Folders.delete(folder.resolve("in/t/c.csv"));
        };
    tidemark(new FaultInjector().after("write lake", 1, change), "run")
        .succeeds()
        .warns("TM521", "2 files of src.t");
    assertBothHold("1a 4a");
    run().quietly();
    assertBothHold("1a 2a 4a");
  }

  @Test
  void noPieceOfALargeFileLandsIfALaterPieceFindsItChanged() {
    read("format: parquet, sync: {mode: incremental}");
    write("in/t/.keep", "");
    Sql.duckdb()
        .execute(
            "COPY (SELECT i AS id, repeat(md5(i::VARCHAR), 30) AS v FROM range(1, 14000) t(i)) TO '"
                + folder.resolve("in/t/big.parquet")
                + "' (COMPRESSION uncompressed, ROW_GROUP_SIZE 2048)",
            "COPY (SELECT 0::BIGINT AS id, 'a' AS v) TO '"
                + folder.resolve("in/t/small.parquet")
                + "'");
    CompletableFuture<Boolean> staged = new CompletableFuture<>();
    FaultInjector faults =
        new FaultInjector()
            .after("finish lake", 1, () -> staged.complete(true))
            .before(
                "read src",
                2,
                () -> {
                  staged.orTimeout(1, TimeUnit.MINUTES).join();
                  touch("big.parquet", 1);
                });
    tidemark(faults, "run").succeeds().warns("TM521", "1 file of src.t");
    assertBothHold("0a");
    run().quietly();
    assertThat(
        parquet("lake/log", "SELECT count(*), count(DISTINCT id) FROM files"),
        contains("14000|14000"));
  }

  @Test
  void anUnreadableFileIsNamedAndKeepsTheSlicesBeforeIt() {
    read("sync: {mode: incremental, max_window: 1h}");
    drop("a.csv", 1, "1a");
    write("in/t/b.csv.gz", "not zipped");
    touch("b.csv.gz", 5);
    tidemark("run", "--parallel-slices", "2").fails(1, "b.csv.gz");
    assertBothHold("1a");
  }

  @Test
  void whatReadersRemarkOnIsCountedOnceForAllCommittedSlices() {
    read(
        "on_bad_row: reject, columns: {id: int, v: varchar}, sync: {mode: incremental, max_window:"
            + " 2h}");
    drop("a.csv", 1, "1a", "?a");
    drop("b.csv", 2, "2a", "?b");
    drop("c.csv", 5, "3a", "?c");
    drop("d.csv", 9, "4a", "?d");
    FaultInjector faults =
        new FaultInjector()
            .after("finish lake", 1, FaultInjector::dropConnection)
            .before("publish dst", 3, FaultInjector::refuse);
    Result result = tidemark(faults, "run", "--until-caught-up").fails(1, "TM513");
    assertThat(
        result.err().lines().filter(line -> line.contains("TM517")).toList(),
        contains(containsString("3 ")));
    assertBothHold("1a 2a 3a");
  }

  @ParameterizedTest
  @CsvSource({"finish lake,1", "compareAndSet,1", "publish dst,1"})
  void afterAKillEachFileIsInEachSinkOnce(String step, int nth) {
    drop("a.csv", 2, "1a");
    run();
    drop("b.csv", 1, "2a");
    crash(new FaultInjector().killedAfter(step, nth));
    drop("c.csv", 1, "3a");
    run();
    assertBothHold("1a 2a 3a");
  }

  @Test
  void aSinkThatRefusedCatchesUpAndTheOtherGetsNoFileTwice() {
    edit(PIPELINE, "strategy: 'merge', keys: ['id']", "duplicates: 'accept'");
    drop("a.csv", 2, "1a");
    run();
    drop("b.csv", 1, "2a");
    drop("d.csv", 4, "4a");
    crash(new FaultInjector().before("publish lake", 1, FaultInjector::refuse));
    assertThat(List.of(copy(), log(), watermark()), contains("1a 2a 4a", "1a", at(2)));
    drop("c.csv", 3, "3a");
    tidemark(new FaultInjector().after("finish lake", 1, FaultInjector::dropConnection), "run")
        .succeeds()
        .warns("TM513");
    assertBothHold("1a 2a 3a 4a");
    assertThat(runIdle().out() + tidemark("state", "show").out(), not(containsString("ahead")));
  }

  @Test
  void aRunThatWasOvertakenSaysSoAndChangesNothing() {
    drop("a.csv", 1, "1a");
    run();
    drop("a.csv", 2, "2a");
    Runnable overtake = () -> tidemark(new FaultInjector().withoutLeases(), "run").succeeds();
    tidemark(new FaultInjector().after("warnings src", 1, overtake), "run").fails(1, "TM214");
    assertBothHold("1a 2a");
  }

  @Test
  void stateCanBeSetRolledBackAndReset() {
    drop("a.csv", 1, "1a");
    drop("b.csv", 3, "2a");
    tidemark("state", "set", "src.t", "--value", at(2), "--yes").succeeds();
    drop("late.csv", 0, "0a");
    String first = run("--log-format", "json").events("").get(0).path("runId").asText();
    assertBothHold("0a 2a");
    drop("c.csv", 4, "3a");
    run();
    tidemark("state", "rollback", "src.t", "--to-run", first, "--yes").succeeds().warns("TM512");
    run();
    assertThat(log(), is("0a 2a 3a 3a"));
    tidemark("reset", "src.t", "--yes").succeeds().warns("TM512");
    run();
    assertThat(List.of(copy(), log()), contains("0a 1a 2a 3a", "0a 0a 1a 2a 2a 3a 3a 3a"));
  }

  @Test
  void aRangeOfFilesOrAllCanBeLoadedAgain() {
    drop("a.csv", 1, "1a");
    drop("b.csv", 2, "2a");
    run();
    target().execute("UPDATE copy SET v = 'x'");
    run("p", "--from", at(0), "--to", at(1)).warns("TM512", "--to " + at(2));
    assertThat(List.of(copy(), log(), watermark()), contains("1a 2x", "1a 1a 2a", at(2)));
    runIdle();
    run("--full-refresh");
    assertThat(copy(), is("1a 2a"));
    edit(PIPELINE, "strategy: 'merge', keys: ['id']", "duplicates: 'accept'");
    tidemark("run", "p", "--from", at(0), "--to", at(1)).fails(2, "TM109", "dst.copy");
  }

  @Test
  void anotherPathOrANewSinkStopsTheRunAndAnotherModeStartsOver() {
    drop("a.csv", 1, "1a");
    run();
    read("path: 't/*.csv', sync: {mode: incremental}");
    tidemark("run").fails(1, "TM213", "./in/t/*.csv");
    tidemark("state", "set", "src.t", "--value", at(1), "--yes").succeeds();
    drop("b.csv", 2, "2a");
    run();
    assertBothHold("1a 2a");
    edit(PIPELINE, "'log'", "'other'");
    tidemark("run").fails(1, "TM213", "lake.other is a new sink");
    read("sync: {mode: incremental, cursor: id}");
    run().warns("TM504", "went by modified time");
    assertThat(watermark(), is("2"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "sync: {mode: incremental, lookback: 1h}|'lookback' applies only to a read with a cursor",
        "sync: {mode: incremental, max_window: 5}|a duration",
        "min_age: 1m|'min_age' applies only",
        "sync: {mode: incremental, cursor: id, min_age: 1m}|'min_age' applies only",
        "min_age: 1m, sync: {mode: incremental, min_age: 2m}|'sync' has it too"
      })
  void aSettingThatCannotBeHonouredIsRefused(String options, String message) {
    read(options);
    tidemark("validate").fails(2, message);
  }
}
