package dev.tidemark.connectors;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.nullValue;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SourceFile;
import dev.tidemark.spi.SourceFolder;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.UnfinishedFile;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.FileStoreContract;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.S3Server;
import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FolderReadTest {
  @TempDir Path folder;

  private Source source(String options) {
    return new ConnectorUnderTest(folder, "connector: localfiles").source(options);
  }

  private void copy(String query, String file, String options) {
    Folders.write(folder.resolve(file), "");
    Sql.duckdb().execute("COPY (" + query + ") TO '" + folder.resolve(file) + "' " + options);
  }

  private static List<String> rows(Source source, ScanRequest scan, List<String> splits) {
    List<String> rows = new ArrayList<>();
    for (String split : splits) {
      try (BatchReader reader = source.read(scan, split)) {
        reader.forEach(batch -> rows.addAll(SampleBatches.text(batch)));
      }
    }
    return rows;
  }

  private static String types(Schema columns) {
    return columns.columns().stream()
        .map(column -> column.name() + " " + column.type())
        .collect(joining(", "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "t.parquet|(COMPRESSION uncompressed, ROW_GROUP_SIZE 2048)",
        "t.csv|(HEADER)",
        "t.json|(FORMAT json)"
      })
  void aLargeFileIsReadInPiecesThatHoldEachRowOnceUnlessItChanges(String file, String options) {
    copy(
        "SELECT i AS id, repeat(md5(i::VARCHAR), 30) AS pad, 'v' || i % 3 AS v FROM range(14000)"
            + " t(i)",
        file, options);
    try (Source source = source(", path: '" + file + "'")) {
      ScanRequest scan =
          new ScanRequest(
              source.describe().columns().filter(column -> !column.name().equals("pad")), null);
      List<String> splits = source.split(scan, 3, 100).ids();
      assertThat(splits, hasSize(3));
      assertThat(
          rows(source, scan, splits),
          is(IntStream.range(0, 14_000).mapToObj(i -> i + "|v" + i % 3).toList()));
      assertThat(folder.resolve(file).toFile().setLastModified(0), is(true));
      assertThat(
          assertThrows(TidemarkException.class, () -> rows(source, scan, splits)).getMessage(),
          containsString("changed while its pieces were read (" + file));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "csv", "json"})
  void foldersGiveTheColumnsThatAFileLacks(String format) {
    String options = "(FORMAT " + format + ")";
    copy("SELECT 1::BIGINT AS id", "t/day=2024-01-31/code=007/n=1/a." + format, options);
    copy(
        "SELECT 2::BIGINT AS id",
        "t/day=__HIVE_DEFAULT_PARTITION__/code=a%2Fb+%C3%A9%/n=-2/b." + format,
        options);
    copy(
        "SELECT 3::BIGINT AS id, 'own' AS code",
        "t/day=2024-02-01/code=8/n=3/c." + format,
        options);
    try (Source source = source(", format: '" + format + "'")) {
      Schema found = source.describe().columns();
      Schema columns =
          new Schema(
              Stream.of("id", "day", "code", "n")
                  .map(name -> found.find(name).orElseThrow())
                  .toList());
      assertThat(types(columns), is("id bigint, day date, code varchar, n bigint"));
      assertThat(
          ConnectorUnderTest.read(source, new ScanRequest(columns, null)),
          containsInAnyOrder("1|2024-01-31|007|1", "2|NULL|a/b+é%|-2", "3|2024-02-01|own|3"));
    }
  }

  @Test
  void parquetColumnsAreRememberedWithoutTheirFiles() {
    copy("SELECT 1::BIGINT AS id, 1.5::DECIMAL(4,1) AS n, {'x': 1} AS s", "t/a.parquet", "");
    try (Source source = source(", format: 'parquet'")) {
      SourceFolder files = source.folder().orElseThrow();
      String schemaMemo = files.describe(files.list(), "").schemaMemo();
      Folders.delete(folder.resolve("t"));
      copy("SELECT 2 AS ID, 1.25::DECIMAL(6,2) AS n, true AS more", "t/b.parquet", "");
      Schema columns = files.describe(files.list(), schemaMemo).description().columns();
      assertThat(types(columns), is("id bigint, n decimal(6,2), s json, more boolean"));
      assertThat(
          rows(source, new ScanRequest(columns, null), files.split(files.list(), 1, 1).ids()),
          contains("2|1.25|NULL|true"));
    }
  }

  @Test
  void aFileThatChangedAfterItWasListedHasNoSayInTheTypes() {
    Stream.of("a", "b", "c")
        .forEach(name -> Folders.write(folder.resolve("t/" + name + ".csv"), "day\n2024-01-31\n"));
    try (Source source = source("")) {
      SourceFolder files = source.folder().orElseThrow();
      List<SourceFile> listed = files.list();
      Folders.write(folder.resolve("t/b.csv"), "day\n2024-0");
      Folders.delete(folder.resolve("t/c.csv"));
      SourceFolder.Contents contents = files.describe(listed, "");
      assertThat(types(contents.description().columns()), is("day date"));
      assertThat(contents.changedFiles(), containsInAnyOrder("t/b.csv", "t/c.csv"));
    }
  }

  @Test
  void aLargeObjectIsReadInPiecesAndLeftOutOnceItIsReplaced() throws IOException {
    ConnectorUnderTest specs =
        new ConnectorUnderTest(folder, S3Server.shared().settings(S3Server.shared().newBucket()));
    copy(
        "SELECT i AS id, repeat(md5(i::VARCHAR), 30) AS pad FROM range(14000) t(i)",
        "big",
        "(FORMAT parquet, COMPRESSION uncompressed, ROW_GROUP_SIZE 2048)");
    try (Source source = specs.source("")) {
      SourceFolder files = source.folder().orElseThrow();
      upload(specs, "big");
      List<SourceFile> listed = files.list();
      ScanRequest scan =
          new ScanRequest(
              Schema.of(files.describe(listed, "").description().columns().get(0)), null);
      List<String> splits = files.split(listed, 2, 100).ids();
      assertThat(splits, hasSize(2));
      assertThat(
          rows(source, scan, splits),
          is(IntStream.range(0, 14_000).mapToObj(Integer::toString).toList()));
      copy("SELECT 1 AS id", "small", "(FORMAT parquet)");
      upload(specs, "small");
      try (BatchReader reader = source.read(scan, splits.get(1))) {
        assertThat(reader.next(), is(nullValue()));
        assertThat(reader.changedFiles(), contains("t.parquet"));
      }
    }
  }

  /** Puts a file in the bucket that the project reads, as {@code t.parquet}. */
  private void upload(ConnectorUnderTest specs, String file) throws IOException {
    FileStore store = FileStoreContract.storeOf(folder, specs.connection());
    try (UnfinishedFile object = store.create(FileStore.child(store.root(), "t.parquet"))) {
      Files.copy(folder.resolve(file), object.stream());
      object.finish();
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aBrokenLinkIsAnErrorAndNotAFileThatWaits() throws IOException {
    Files.createSymbolicLink(
        Files.createDirectory(folder.resolve("t")).resolve("a.csv"), folder.resolve("gone"));
    try (Source source = source("")) {
      SourceFolder files = source.folder().orElseThrow();
      assertThat(
          assertThrows(TidemarkException.class, () -> files.describe(files.list(), ""))
              .getMessage(),
          containsString("t/a.csv"));
    }
  }
}
