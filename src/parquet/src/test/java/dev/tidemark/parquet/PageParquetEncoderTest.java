package dev.tidemark.parquet;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.io.BatchEncoder;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the tuned writer to Beam's, as a third party reads them both. */
class PageParquetEncoderTest {
  @TempDir Path folder;

  private String write(String name, BatchEncoder.Factory factory, List<Batch> batches)
      throws IOException {
    try (OutputStream out = Files.newOutputStream(folder.resolve(name))) {
      BatchEncoder encoder = factory.open(out);
      for (Batch batch : batches) {
        encoder.write(batch);
      }
      encoder.finish();
    }
    return "'" + folder.resolve(name) + "'";
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void itWritesTheSameLists(int seed) throws IOException {
    Random random = new Random(seed);
    Schema schema =
        SampleBatches.schema(
            SampleBatches.FLAT.stream()
                .flatMap(type -> Stream.of(type + "[]", type + "[][]"))
                .toList());
    List<Batch> batches =
        IntStream.of(1, 9, 300)
            .mapToObj(rows -> SampleBatches.random(schema, random, rows))
            .toList();
    CompressionCodecName codec = CompressionCodecName.SNAPPY;
    String tuned =
        write("tuned.parquet", out -> ParquetFormat.of(schema, "snappy").open(out), batches);
    String stock =
        write("stock.parquet", out -> new RecordParquetEncoder(schema, codec, out), batches);

    for (String query :
        List.of(
            "FROM parquet_schema(FILE) SELECT * EXCLUDE (file_name)",
            "SELECT COLUMNS(*)::varchar FROM FILE",
            "SELECT num_values, stats_min_value, stats_max_value, stats_null_count FROM"
                + " parquet_metadata(FILE) WHERE column_id NOT IN (18, 19)")) {
      assertThat(
          Sql.duckdb().rows(query.replace("FILE", tuned)),
          is(Sql.duckdb().rows(query.replace("FILE", stock))));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "字", "\uDBFF\uDFFF", "\u007F"})
  void theStatisticsOfLongValuesStillBoundThem(String letter) throws IOException {
    Schema schema = SampleBatches.schema(List.of("varchar"));
    Batch batch = new Batch(schema);
    batch.vector(0).addString(letter.repeat(1000));

    String file = write("long.parquet", ParquetFormat.of(schema, "zstd"), List.of(batch));

    assertThat(
        Sql.duckdb()
            .value(
                "SELECT stats_min_value <= c0, stats_max_value >= c0 FROM parquet_metadata("
                    + file
                    + "), "
                    + file),
        is("true|true"));
  }

  /** Values are compared eight bytes at a time, so these share prefixes of every length. */
  @Test
  void theBoundsOfTextAreItsLowestAndHighestValues() throws IOException {
    Random random = new Random(1);
    Schema schema = SampleBatches.schema(Collections.nCopies(300, "varchar"));
    Batch batch = new Batch(schema);
    for (int column = 0; column < schema.size(); column++) {
      for (int row = 0; row < 4; row++) {
        String end =
            random
                .ints(random.nextInt(3), 0, 4)
                .mapToObj(List.of("a", "b", "é", "~")::get)
                .collect(joining());
        batch.vector(column).addString("a".repeat(column % 40) + end);
      }
    }

    String file = write("text.parquet", ParquetFormat.of(schema, "snappy"), List.of(batch));

    assertThat(
        Sql.duckdb()
            .rows(
                "SELECT path_in_schema, stats_min_value, stats_max_value FROM parquet_metadata("
                    + file
                    + ") ORDER BY 1"),
        is(
            Sql.duckdb()
                .rows(
                    "SELECT name, min(value), max(value) FROM (UNPIVOT (FROM "
                        + file
                        + ") ON *) GROUP BY 1 ORDER BY 1")));
  }

  @ParameterizedTest
  @CsvSource({"1, SNAPPY", "2, ZSTD", "3, GZIP", "4, UNCOMPRESSED", "5, SNAPPY", "6, SNAPPY"})
  void itWritesTheSameTypesValuesAndStatistics(int seed, CompressionCodecName codec)
      throws IOException {
    Random random = new Random(seed);
    Schema schema = SampleBatches.schema(SampleBatches.FLAT);
    List<Batch> batches =
        IntStream.of(1, 8, 9, 1 + random.nextInt(2000))
            .mapToObj(rows -> SampleBatches.random(schema, random, rows))
            .toList();

    String tuned =
        write("tuned.parquet", out -> ParquetFormat.of(schema, "snappy").open(out), batches);
    String stock =
        write("stock.parquet", out -> new RecordParquetEncoder(schema, codec, out), batches);

    for (String query :
        List.of(
            "DESCRIBE FROM FILE",
            "SELECT COLUMNS(*)::varchar FROM FILE",
            "SELECT path_in_schema, stats_min_value, stats_max_value, stats_null_count FROM"
                + " parquet_metadata(FILE) WHERE path_in_schema <> 'c9'")) {
      assertThat(
          Sql.duckdb().rows(query.replace("FILE", tuned)),
          is(Sql.duckdb().rows(query.replace("FILE", stock))));
    }
    // The stock writer keeps no statistics of wide decimals, so those are held to the values.
    assertThat(
        Sql.duckdb()
            .value(
                "SELECT stats_min_value, stats_max_value FROM parquet_metadata("
                    + tuned
                    + ") WHERE path_in_schema = 'c9'"),
        is(Sql.duckdb().value("SELECT min(c9)::varchar, max(c9)::varchar FROM " + stock)));
  }
}
