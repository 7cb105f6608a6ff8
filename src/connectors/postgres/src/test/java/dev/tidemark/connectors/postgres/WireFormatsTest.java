package dev.tidemark.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.core.BaseConnection;

/** Holds the encoder and both decoders, each alone, to a table that the JDBC driver filled. */
class WireFormatsTest {
  private static final Schema SCHEMA = SampleBatches.schema(SampleBatches.FLAT);
  private static final List<String> TYPES =
      SampleBatches.FLAT.stream()
          .map(
              type ->
                  type.replace("float", "real")
                      .replace("double", "float8")
                      .replace("blob", "bytea"))
          .toList();

  /** A signature, flags, and the length of an extension. */
  private static final int HEADER_BYTES = 19;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void eachAgreesWithTheDriver(int seed) throws IOException, SQLException {
    Batch batch = SampleBatches.random(SCHEMA, new Random(seed), 200, true);
    try (Sql.Held held = PostgresServer.shared().newDatabase().sql().hold()) {

      SampleBatches.insertAsText(held.connection(), "driver", TYPES, batch);
      CopyManager copy = held.connection().unwrap(PGConnection.class).getCopyAPI();

      held.execute("CREATE TABLE ours (LIKE driver, tag bigint)");
      copy.copyIn("COPY ours FROM STDIN BINARY", encoded(batch));
      held.execute("ALTER TABLE ours DROP tag");
      ByteArrayOutputStream binary = new ByteArrayOutputStream();
      copy.copyOut("COPY driver TO STDOUT BINARY", binary);

      assertThat(
          held.rows("SELECT ours::text FROM ours ORDER BY 1"),
          is(held.rows("SELECT driver::text FROM driver ORDER BY 1")));
      assertThat(sorted(fromBinary(binary.toByteArray())), is(sorted(batch)));
      assertThat(sorted(fromText(held)), is(sorted(batch)));
    }
  }

  /** If a new driver hides its buffer, reads still work, but become slower. */
  @Test
  void rowsAreReadFromTheDriversBufferAndAcrossItsEdges() throws IOException, SQLException {
    String sql =
        "COPY (SELECT i, repeat('x', i * i % 301 + i / 500 * i % 2 * 200000) FROM"
            + " generate_series(1, 520) i) TO STDOUT BINARY";
    try (Sql.Held held = PostgresServer.shared().newDatabase().sql().hold()) {
      ByteArrayOutputStream expected = new ByteArrayOutputStream();
      held.connection().unwrap(PGConnection.class).getCopyAPI().copyOut(sql, expected);

      ByteArrayOutputStream found = new ByteArrayOutputStream();
      for (CopyMessages copy = new CopyMessages(held.connection(), sql); copy.next(); ) {
        found.write(copy.bytes(), copy.start(), copy.end() - copy.start());
      }

      assertThat(Arrays.mismatch(found.toByteArray(), expected.toByteArray()), is(-1));
      assertThat(
          CopyMessages.bufferOf(held.connection().unwrap(BaseConnection.class)).isPresent(),
          is(true));
      assertThat(held.rows("SELECT 1"), is(List.of("1")));
    }
  }

  private static List<String> sorted(Batch batch) {
    return SampleBatches.text(batch).stream().sorted().toList();
  }

  private static ByteArrayInputStream encoded(Batch batch) {
    CopyEncoder encoder = new CopyEncoder(SCHEMA);
    IntStream.range(0, batch.rows()).forEach(row -> encoder.row(batch, row, 0));
    encoder.end();
    return new ByteArrayInputStream(encoder.buffer().array(), 0, encoder.buffer().position());
  }

  private static Batch fromBinary(byte[] bytes) {
    Batch batch = new Batch(SCHEMA);
    for (int at = HEADER_BYTES; CopyDecoder.int16(bytes, at) > 0; ) {
      at += Short.BYTES;
      for (int i = 0; i < SCHEMA.size(); i++) {
        at = new CopyDecoder(batch.vector(i)).field(bytes, at);
      }
    }
    return batch;
  }

  /** A change log holds what each type's output function prints, as {@code concat} does. */
  private static Batch fromText(Sql.Held held) throws SQLException {
    Batch batch = new Batch(SCHEMA);
    String query =
        SCHEMA.columns().stream()
            .map(column -> "CASE WHEN # IS NOT NULL THEN concat(#) END".replace("#", column.name()))
            .collect(Collectors.joining(", ", "SELECT ", " FROM driver"));
    try (Statement statement = held.connection().createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        for (int i = 0; i < SCHEMA.size(); i++) {
          if (rows.getString(i + 1) == null) {
            batch.vector(i).addNull();
          } else {
            byte[] text = rows.getString(i + 1).getBytes(UTF_8);
            PostgresTextDecoder.of(SCHEMA.get(i), SCHEMA.get(i), "")
                .add(batch.vector(i), text, 0, text.length);
          }
        }
      }
    }
    return batch;
  }
}
