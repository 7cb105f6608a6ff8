package dev.tidemark.connectors.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.InboxFixture;
import dev.tidemark.testing.cli.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The watermark of one folder says nothing about the files of another. */
class ChangedRootTest extends InboxFixture {
  @ParameterizedTest
  @ValueSource(strings = {"", ", cursor: id"})
  void anotherRootStopsTheRunUntilItIsReset(String cursor) {
    read("format: csv, sync: {mode: incremental" + cursor + "}");
    drop("a.csv", 1, "5a");
    run();
    write("other/t/a.csv", "id,v\n1,b\n");
    edit("connections.yml", "root: in,", "root: other,");

    Result stopped = tidemark("run").fails(1, "is now read from", "other");
    answering("y", new FaultInjector(), PrintedFix.of(stopped.err(), "TM213").command("reset"))
        .succeeds();
    run();

    assertThat(copy(), is("1b 5a"));
  }

  @Test
  void aCursorGoesOnUnderAnotherPathOrSpellingOfTheSameRoot() {
    read("format: csv, sync: {mode: incremental, cursor: id}");
    drop("a.csv", 1, "1a");
    run();
    write("in/tuesday.csv", "id,v\n1,a\n2,b\n");
    read("path: tuesday.csv, sync: {mode: incremental, cursor: id}");
    edit("connections.yml", "root: in,", "root: '" + folder.resolve("in") + "/',");

    run();

    assertBothHold("1a 2b");
  }
}
