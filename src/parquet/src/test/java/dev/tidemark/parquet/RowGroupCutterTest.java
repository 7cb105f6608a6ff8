package dev.tidemark.parquet;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;

import dev.tidemark.io.ChunkMeter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.testing.Sql;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Cuts the files of two other writers, and has DuckDB compare the parts with the whole. */
class RowGroupCutterTest {
  /** Every physical type, with NULLs, dictionaries and nesting, and 20 MB in a few wide rows. */
  private static final String ROWS =
      """
      SELECT i, nullif(i % 3, 1) = 0 AS flag, nullif(i % 5, 2)::int AS few, i::float / 3 AS f, i / 7 AS d,
        (i / 9)::decimal(30, 4) AS exact, md5(i::text)::uuid AS u, NULL::text AS nothing, 'k' || i % 4 AS word,
        CASE i % 4 WHEN 0 THEN NULL WHEN 1 THEN [] ELSE [[i, NULL], NULL, []] END AS lists,
        {a: i, b: map {'x': [i::text]}} AS nested, repeat(chr(65 + i::int % 2), 300) AS repeated,
        CASE WHEN i % 100 = 0 THEN repeat(md5(i::text), 20000) WHEN i % 2 = 0 THEN i::text END AS body
      FROM range(3000) t(i)\
      """;

  @TempDir Path folder;

  private static FileMetaData footerOf(Path file) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
    int length = bytes.getInt(bytes.limit() - 8);
    return Util.readFileMetaData(
        new ByteArrayInputStream(bytes.array(), bytes.limit() - 8 - length, length));
  }

  private void assertCutsExactly(Path file) throws IOException {
    int parts = 0;
    try (RowGroupCutter cutter = new RowGroupCutter(file, footerOf(file), name -> true)) {
      for (Path part = cutter.next(); part != null; part = cutter.next()) {
        Files.copy(part, folder.resolve("part-" + parts));
        assertThat(
            Files.size(folder.resolve("part-" + parts++)), lessThan(Batch.MAX_BYTES + 1_000_000L));
      }
    }
    assertThat(parts, greaterThan(1));
    String query = "SELECT md5(t::text) FROM read_parquet('%s') t";
    assertThat(
        Sql.duckdb().rows(query.replace("%s", folder + "/part-*")),
        is(Sql.duckdb().rows(query.replace("%s", file.toString()))));
  }

  @ParameterizedTest
  @CsvSource({"V1, snappy", "V2, zstd", "V1, gzip", "V2, lz4_raw", "V1, uncompressed"})
  void itCutsWhatDuckDbWrites(String version, String codec) throws IOException {
    Path file = folder.resolve("whole.parquet");
    Sql.duckdb()
        .execute(
            "COPY ("
                + ROWS
                + ") TO '"
                + file
                + "' (PARQUET_VERSION "
                + version
                + ", COMPRESSION "
                + codec
                + ", ROW_GROUP_SIZE 2048)");

    assertCutsExactly(file);
  }

  @ParameterizedTest
  @EnumSource(ParquetProperties.WriterVersion.class)
  void itCutsWhatParquetJavaWrites(ParquetProperties.WriterVersion version) throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { required int32 id; optional boolean flag; repeated int64 items; optional"
                + " binary body (STRING); }");
    Path file = folder.resolve("whole.parquet");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(schema)
            .withWriterVersion(version)
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .build()) {
      for (int id = 0; id < 500; id++) {
        Group row = new SimpleGroup(schema).append("id", id);
        for (long item = 0; item < id % 4; item++) {
          row.append("items", item * id);
        }
        if (id % 5 > 0) {
          row.append("flag", id % 3 == 0).append("body", "é".repeat(id < 150 ? 1 : 25_000) + id);
        }
        writer.write(row);
      }
    }

    assertCutsExactly(file);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "md5(i::text) | false",
        "if(i = 7, repeat('x', 1000000), md5(i::text)) | false",
        "if(i > 9950, repeat(md5(i::text), 31250), '') | true",
        "repeat('x', 100000 + i % 2) | true"
      })
  void onlyFilesWithManyWideRowsAreWide(String value, boolean isWide) throws IOException {
    Path file = folder.resolve("whole.parquet");
    Sql.duckdb()
        .execute(
            "COPY (SELECT "
                + value
                + " AS body FROM range("
                + (value.startsWith("repeat") ? 600 : 10_000)
                + ") t(i)) TO '"
                + file
                + "' (ROW_GROUP_SIZE 2048)");

    assertThat(
        RowWidthEstimator.widestChunk(file, footerOf(file), name -> true)
            > ChunkMeter.WIDE_CHUNK_BYTES,
        is(isWide));
  }
}
