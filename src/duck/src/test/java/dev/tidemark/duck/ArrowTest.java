package dev.tidemark.duck;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Holds the bulk copies into and out of DuckDB to what its JDBC driver makes of the same values.
 */
class ArrowTest {
  @ParameterizedTest
  @CsvSource({"1, 1", "2, 8", "3, 9", "4, 65", "5, 2100"})
  void aBatchGoesInAndComesOutAsItDoesThroughTheDriver(int seed, int rows) throws SQLException {
    Schema schema = SampleBatches.schema(SampleBatches.FLAT);
    Batch batch = SampleBatches.random(schema, new Random(seed), rows, true);
    try (Sql.Held held = Sql.duckdb().hold();
        DuckDbSession duck = DuckDbSession.over(held.connection())) {
      SampleBatches.insertAsText(held.connection(), "driver", SampleBatches.FLAT, batch);

      duck.expose(
          batch, () -> duck.execute("CREATE TABLE ours AS " + DuckDbSession.exposed(schema)));
      List<String> read = new ArrayList<>();
      try (BatchReader reader =
          duck.read(
              new DuckDbQuery("FROM driver", duck.describe("FROM driver"), schema),
              e -> {
                throw new AssertionError(e);
              })) {
        reader.forEach(each -> read.addAll(SampleBatches.text(each)));
      }

      assertThat(
          held.rows("SELECT COLUMNS(*)::varchar FROM ours"),
          is(held.rows("SELECT COLUMNS(*)::varchar FROM driver")));
      assertThat(read, is(SampleBatches.text(batch)));
    }
  }
}
