package dev.tidemark.connectors.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.MirrorFixture;
import dev.tidemark.testing.cli.ProjectFixture;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The cursor rules on the sources that have no server: SQLite, DuckDB and files. */
class EmbeddedSourcesTest extends ProjectFixture {
  private String kind;
  private int files;

  private void project(String source, String sync) {
    kind = source;
    String connection =
        source.matches("sqlite|duckdb") ? source + ", path: source.db" : "localfiles, root: in";
    String format = source.matches("sqlite|duckdb") ? "" : "format: " + source + ", ";
    write(
        "connections.yml",
        "src: {connector: "
            + connection
            + ", entities: {t: {read: {"
            + format
            + "sync: {mode: incremental, "
            + sync
            + "}}}}}\n"
            + "dst: {connector: sqlite, path: target.db}\n"
            + "lake: {connector: localfiles, root: lake}");
    write("pipelines/t.sql", MirrorFixture.SINKS + MirrorFixture.ALL);
  }

  private void add(int id, String cursor) {
    String row = "(" + id + ", 'a', '" + cursor + "')";
    Path file = folder.resolve("in/t/" + ++files + "." + kind);
    switch (kind) {
      case "csv" -> Folders.write(file, "id,v,ts\n" + id + ",a," + cursor + "\n");
      case "json" ->
          Folders.write(file, "{\"id\": " + id + ", \"v\": \"a\", \"ts\": \"" + cursor + "\"}\n");
      case "parquet" -> {
        Folders.write(file, "");
        Sql.duckdb()
            .execute(
                "COPY (SELECT id, v, ts::timestamp AS ts FROM (VALUES "
                    + row
                    + ") r(id, v, ts)) TO '"
                    + file
                    + "'");
      }
      default ->
          (kind.equals("sqlite")
                  ? Sql.sqlite(folder.resolve("source.db"))
                  : Sql.duckdb(folder.resolve("source.db")))
              .execute(
                  "CREATE TABLE IF NOT EXISTS t (id integer, v text, ts timestamp)",
                  "INSERT INTO t VALUES " + row);
    }
  }

  private String log() {
    return String.join(" ", parquet("lake", "SELECT id FROM files ORDER BY id"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"sqlite", "duckdb", "csv", "json", "parquet"})
  void tiesWindowsAndFutureRowsEachArriveOnce(String source) {
    project(source, "cursor: ts, max_window: 1d");
    add(1, "2024-01-01 09:00:00");
    add(2, "2024-03-01T09:00:00.000001");
    add(3, "2204-01-01 00:00:00");
    run("--until-caught-up").warns("TM508").prints("after 2 slices");
    add(4, "2024-03-01 09:00:00.000001");
    add(5, "2024-03-02 00:00:00");

    run().prints("2 read");
    run().prints("0 read");

    assertThat(log(), is("1 2 3 4 5"));
    assertThat(
        Sql.sqlite(folder.resolve("target.db")).rows("SELECT id FROM copy ORDER BY id"),
        contains("1", "2", "3", "4", "5"));
    assertThat(watermark(), is("2024-03-02T00:00:00.000000"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"sqlite", "duckdb", "csv"})
  void anIntegerIsACursor(String source) {
    project(source, "cursor: id");
    add(9, "2024-01-01 09:00:00");
    run();
    add(10, "2024-01-01 09:00:00");
    add(9, "2024-01-01 09:00:00");

    run().prints("2 read");

    assertThat(log(), is("9 9 10"));
  }

  @Test
  void noFileIsAWarningAndWritesNothing() {
    project("csv", "cursor: ts");

    run().warns("TM502", "no file matches");

    assertThat(Files.exists(folder.resolve("target.db")), is(false));
  }

  @Test
  void oneDatabaseFileCanBeBothSourceAndSink() {
    for (String source : List.of("sqlite", "duckdb")) {
      Folders.delete(folder);
      project(source, "cursor: ts");
      edit("pipelines/t.sql", "'dst'", "'src'");
      add(1, "2024-01-01 09:00:00");
      run();
      add(2, "2024-01-02 09:00:00");

      run().prints("src.copy: 1 read, 1 inserted");
    }
  }

  @ParameterizedTest
  @CsvSource({"sqlite, id", "sqlite, v", "sqlite, ts", "duckdb, id", "duckdb, v", "duckdb, ts"})
  void partitionsHoldEachRowOnce(String source, String column) {
    project(source, "cursor: ts");
    edit("connections.yml", "sync:", "partitions: 3, partition_column: " + column + ", sync:");
    (source.equals("sqlite")
            ? Sql.sqlite(folder.resolve("source.db"))
            : Sql.duckdb(folder.resolve("source.db")))
        .execute(
            "CREATE TABLE t (id integer, v text, ts timestamp)",
            "INSERT INTO t VALUES (1, 'a', NULL), (2, NULL, '2024-01-02'), (3, 'it''s',"
                + " '2024-01-03'), (4, 'it''s', '2024-01-04'), (5, 'x', '2024-01-05'), (6, 'y',"
                + " '2024-01-06'), (7, 'z', '2024-01-07')");

    tidemark("plan").succeeds().prints("3 splits");
    run();

    assertThat(
        parquet("lake", "SELECT list(id ORDER BY id) FROM files"),
        contains("[1, 2, 3, 4, 5, 6, 7]"));
  }
}
