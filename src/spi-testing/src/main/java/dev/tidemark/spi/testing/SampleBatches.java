package dev.tidemark.spi.testing;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.spi.type.TypeNames;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;

/** Batches for tests: written out, or random with the extremes of each type mixed in. */
public final class SampleBatches {
  public static final List<String> FLAT =
      List.of(
          "boolean",
          "smallint",
          "int",
          "bigint",
          "float",
          "double",
          "decimal(4,0)",
          "decimal(18,5)",
          "decimal(18,18)",
          "decimal(38,10)",
          "varchar",
          "json",
          "uuid",
          "blob",
          "date",
          "time",
          "timestamp",
          "timestamptz");

  private SampleBatches() {}

  public static Schema schema(List<String> types) {
    return new Schema(
        IntStream.range(0, types.size())
            .mapToObj(i -> Column.of("c" + i, TypeNames.parse(types.get(i)).orElseThrow()))
            .toList());
  }

  /** Rows with a bar between their values. */
  public static Batch of(Schema schema, String... rows) {
    Batch batch = new Batch(schema);
    for (String row : rows) {
      String[] values = row.split("\\|", -1);
      for (int i = 0; i < values.length; i++) {
        if (values[i].equals("NULL")) {
          batch.vector(i).addNull();
        } else {
          ValueParser.add(batch.vector(i), values[i]);
        }
      }
    }
    return batch;
  }

  /** Makes a table of the batch's columns, and fills it as text through the JDBC driver. */
  public static void insertAsText(
      Connection connection, String table, List<String> types, Batch batch) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          IntStream.range(0, types.size())
              .mapToObj(i -> "c" + i + " " + types.get(i))
              .collect(joining(", ", "CREATE TABLE " + table + " (", ")")));
    }
    try (PreparedStatement insert =
        connection.prepareStatement(
            types.stream()
                .map(type -> "CAST(? AS " + type + ")")
                .collect(joining(", ", "INSERT INTO " + table + " VALUES (", ")")))) {
      for (int row = 0; row < batch.rows(); row++) {
        for (int i = 0; i < types.size(); i++) {
          Vector vector = batch.vector(i);
          insert.setString(i + 1, vector.isNull(row) ? null : spelling(vector, row, types.get(i)));
        }
        insert.execute();
      }
    }
  }

  private static String spelling(Vector vector, int row, String type) {
    if (vector.type().kind() == TypeKind.BINARY) {
      String hex =
          HexFormat.of()
              .formatHex(vector.data(), vector.start(row), vector.start(row) + vector.length(row));
      return type.equals("bytea") ? "\\x" + hex : hex.replaceAll("..", "\\\\x$0");
    }
    return ValueFormatter.of(vector, row);
  }

  public static List<String> text(Batch batch) {
    return IntStream.range(0, batch.rows())
        .mapToObj(
            row ->
                IntStream.range(0, batch.schema().size())
                    .mapToObj(batch::vector)
                    .map(vector -> vector.isNull(row) ? "NULL" : ValueFormatter.of(vector, row))
                    .collect(joining("|")))
        .toList();
  }

  public static Batch random(Schema schema, Random random, int rows) {
    return random(schema, random, rows, false);
  }

  /** {@code limited} keeps to finite numbers and to the years 1 to 9999. */
  public static Batch random(Schema schema, Random random, int rows, boolean limited) {
    Batch batch = new Batch(schema);
    for (int i = 0; i < schema.size(); i++) {
      double nulls = List.of(0.0, 0.3, 0.3, 1.0).get(random.nextInt(4));
      for (int row = 0; row < rows; row++) {
        add(batch.vector(i), random, nulls, limited);
      }
    }
    return batch;
  }

  private static void add(Vector vector, Random random, double nulls, boolean limited) {
    if (random.nextDouble() < nulls) {
      vector.addNull();
      return;
    }
    long any =
        random.nextInt(4) == 0
            ? List.of(Long.MIN_VALUE, -1L, 0L, Long.MAX_VALUE).get(random.nextInt(4))
            : random.nextLong() >> random.nextInt(64);
    DataType type = vector.type();
    if (limited && (type.kind() == TypeKind.DATE || type.kind().isTimestamp())) {
      long unit = type.kind() == TypeKind.DATE ? 1 : DateTimes.MICROS_PER_DAY;
      long first = LocalDate.of(1, 1, 1).toEpochDay() * unit;
      vector.addLong(
          first + Math.floorMod(any, LocalDate.of(10_000, 1, 1).toEpochDay() * unit - first));
      return;
    }
    switch (type.kind()) {
      case BOOLEAN -> vector.addLong(any & 1);
      case SMALLINT -> vector.addLong(any >> 48);
      case INTEGER -> vector.addLong(any >> 32);
      case BIGINT -> vector.addLong(any);
      case FLOAT ->
          vector.addDouble(
              any == 0
                  ? (limited ? -Float.MAX_VALUE : Float.NEGATIVE_INFINITY)
                  : (float) (random.nextGaussian() * any));
      case DOUBLE -> vector.addDouble(any == 0 ? Double.MIN_VALUE : random.nextGaussian() * any);
      case DECIMAL -> {
        BigInteger limit = BigInteger.TEN.pow(type.precision());
        BigInteger digits =
            any == -1
                ? limit.subtract(BigInteger.ONE)
                : new BigInteger(random.nextInt(128), random).mod(limit);
        vector.addDecimal(
            new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale()));
      }
      case TEXT ->
          vector.addString(
              random
                  .ints(random.nextInt(5), 0, 8)
                  .mapToObj(List.of("a", "é", "𝄞", "\"", ",", "\n", "\\", " ")::get)
                  .collect(joining()));
      case JSON -> vector.addString("[" + any + ".0]");
      case UUID, BINARY -> {
        byte[] bytes = new byte[type.kind() == TypeKind.UUID ? 16 : random.nextInt(4)];
        random.nextBytes(bytes);
        vector.addBytes(bytes);
      }
      case DATE -> vector.addLong(any == -1 ? DateTimes.INFINITE_DAYS : any % 2_000_000);
      case TIME -> vector.addLong(Math.floorMod(any, DateTimes.MICROS_PER_DAY));
      case LIST -> {
        IntStream.range(0, random.nextInt(3))
            .forEach(item -> add(vector.items(), random, 0.2, limited));
        vector.endList();
      }
      default ->
          vector.addLong(any == -1 ? -DateTimes.INFINITE_MICROS : any % 200_000_000_000_000_000L);
    }
  }
}
