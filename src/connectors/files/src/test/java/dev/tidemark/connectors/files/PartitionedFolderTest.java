package dev.tidemark.connectors.files;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.testing.ConnectorContract;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionedFolderTest extends ConnectorContract {
  @Override
  protected String connection() {
    return "connector: localfiles, root: lake";
  }

  @Override
  protected String format() {
    return ", format: 'parquet'";
  }

  /** The first column is a number or a boolean throughout the contract. */
  @BeforeEach
  void partition() {
    sink = specs.sink(", partition_by: ['c0']");
  }

  private List<String> folders() {
    Path top = folder.resolve("lake/t");
    return Folders.files(top, "").stream()
        .map(file -> top.relativize(file.getParent()).toString())
        .filter(name -> !name.isEmpty())
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "csv", "json"})
  void everyValueHasAFolderOfItsOwnAndComesBack(String format) {
    sink = specs.sink(", partition_by: ['C1'], format: '" + format + "'");
    Map<String, String> names =
        Map.of(
            "",
            "",
            "../up",
            "%2E.%2Fup",
            "..",
            "%2E%2E",
            "a=b%2F",
            "a%3Db%252F",
            "\u0085 \\",
            "%C2%85%20%5C",
            "007",
            "007",
            "null",
            "%6Eull",
            "__HIVE_DEFAULT_PARTITION__",
            "%5F_HIVE_DEFAULT_PARTITION__");
    Batch batch = SampleBatches.of(PAIRS, "1|NULL");
    names
        .keySet()
        .forEach(
            value -> {
              batch.vector(0).addLong(1);
              batch.vector(1).addString(value);
            });
    SinkLoad load = ConnectorUnderTest.load(1, 0, PAIRS, null, false);
    sink.publish(load, List.of(ConnectorUnderTest.stage(sink, load, 0, batch)), "{}");
    assertThat(
        folders(),
        containsInAnyOrder(
            Stream.concat(Stream.of("__HIVE_DEFAULT_PARTITION__"), names.values().stream())
                .map(name -> "c1=" + name)
                .toArray()));
    String[] rows = SampleBatches.text(batch).toArray(String[]::new);
    try (Source source =
        specs.source(", format: '" + format + "', columns: {c0: 'bigint', c1: 'varchar'}")) {
      assertThat(
          ConnectorUnderTest.read(source, new ScanRequest(source.describe().columns(), null)),
          containsInAnyOrder(rows));
    }
    if (format.equals("parquet")) {
      assertThat(
          Sql.duckdb()
              .rows(
                  "SELECT c0 || '|' || coalesce(c1, 'NULL') FROM read_parquet('"
                      + folder
                      + "/lake/t/**/*.parquet', hive_partitioning = true)"),
          containsInAnyOrder(rows));
    }
  }

  @Test
  void moreFoldersThanAreStoredAtOnceEachGetTheirOwnRows() {
    SinkLoad load = ConnectorUnderTest.load(1, 0, PAIRS, null, false);
    sink.prepare(load);
    try (StagingWriter writer = sink.stage(load, 0)) {
      writer.write(
          SampleBatches.of(
              PAIRS, IntStream.range(10, 50).mapToObj(i -> i + "|" + i).toArray(String[]::new)));
      sink.publish(load, List.of(writer.finish()), "{}");
    }

    assertThat(
        Sql.duckdb()
            .rows(
                "SELECT parse_path(filename)[-2], c1 FROM read_parquet('"
                    + folder
                    + "/lake/t/*/*.parquet', filename = true) ORDER BY 1"),
        is(IntStream.range(10, 50).mapToObj(i -> "c0=" + i + "|" + i).toList()));
  }

  @Test
  void rowsKeepTheirOrderInOneFileForEachFolder() {
    SinkLoad load = ConnectorUnderTest.load(1, 0, PAIRS, null, false);
    sink.prepare(load);
    try (StagingWriter writer = sink.stage(load, 0)) {
      for (int first = 0; first < 60_000; first += 5000) {
        writer.write(
            SampleBatches.of(
                PAIRS,
                IntStream.range(first, first + 5000)
                    .mapToObj(i -> i / 2 % 3 + "|" + i)
                    .toArray(String[]::new)));
      }
      sink.publish(load, List.of(writer.finish()), "{}");
    }
    assertThat(folders(), contains("c0=0", "c0=1", "c0=2"));
    assertThat(
        Sql.duckdb().rows("SELECT c1 FROM '" + folder + "/lake/t/c0=1/*.parquet'"),
        is(
            IntStream.range(0, 60_000)
                .filter(i -> i / 2 % 3 == 1)
                .mapToObj(Integer::toString)
                .toList()));
  }

  @Test
  void replacingClearsOldFoldersButNotWhatOthersPutThere() {
    sink = specs.sink(", partition_by: ['c0', 'c1']");
    commit(null, false, "1|a", "2|b");
    Folders.write(folder.resolve("lake/t/c0=2/notes.txt"), "mine");
    sink = specs.sink(", partition_by: ['c1']");
    commit(null, true, "3|c");
    assertThat(folders(), contains("c0=2", "c1=c"));
    assertThat(Files.exists(folder.resolve("lake/t/c0=1")), is(false));
    assertThat(Folders.files(folder, ".staged"), is(empty()));
  }

  @Test
  void oneLostFileKeepsAllTheOthersBack() {
    SinkLoad load = ConnectorUnderTest.load(1, 0, PAIRS, null, false);
    StagingReceipt receipt = stage(load, 0, "1|a", "2|b");
    Folders.delete(
        Folders.files(folder, ".staged").stream()
            .filter(file -> !file.endsWith(receipt.location()))
            .toList()
            .get(1));
    assertThat(
        assertThrows(TidemarkException.class, () -> sink.publish(load, List.of(receipt), "{}"))
            .problem()
            .code(),
        is(ErrorCode.STAGING_LOST));
    assertThat(folders(), is(empty()));
  }

  @Test
  void aPublishThatStoppedHalfWayIsFinishedOrTakenBack() {
    for (boolean finished : List.of(false, true)) {
      SinkLoad load =
          ConnectorUnderTest.load(finished ? 2 : 1, sink.ledger().epoch(), PAIRS, null, false);
      List<StagingReceipt> receipts = List.of(stage(load, 0, "1|a", "2|b"));
      Folders.write(folder.resolve("lake/t/c0=2"), "in the way");
      assertThrows(TidemarkException.class, () -> sink.publish(load, receipts, "{}"));
      Folders.delete(folder.resolve("lake/t/c0=2"));
      assertThat(folders(), contains("c0=1"));
      if (finished) {
        sink.publish(load, receipts, "{}");
      } else {
        sink.abandon(load);
      }
      assertThat(contents(""), is(finished ? List.of("1|a", "2|b") : List.of()));
    }
  }

  @Test
  void whatCannotNameAFolderIsRefusedByName() {
    Schema lists = SampleBatches.schema(List.of("bigint[]"));
    assertThat(
        refusal(() -> sink.check(ConnectorUnderTest.load(1, 0, lists, null, false))),
        containsString("'c0' is"));
    assertThat(
        refusal(
            () ->
                commit(
                    null,
                    false,
                    IntStream.rangeClosed(0, 10_000)
                        .mapToObj(i -> i + "|a")
                        .toArray(String[]::new))),
        containsString("more than 10000 folders"));
    sink = specs.sink(", partition_by: ['c1']");
    assertThat(
        refusal(() -> commit(null, false, "1|" + "é".repeat(130))),
        allOf(containsString("'c1'"), containsString("255 bytes")));
    sink = specs.sink(", partition_by: ['c2']");
    assertThat(refusal(() -> commit(null, false, "1|a")), containsString("no column 'c2'"));
    assertThat(Folders.files(folder.resolve("lake"), ""), is(empty()));
  }

  private static String refusal(Executable work) {
    return assertThrows(TidemarkException.class, work).getMessage();
  }
}
