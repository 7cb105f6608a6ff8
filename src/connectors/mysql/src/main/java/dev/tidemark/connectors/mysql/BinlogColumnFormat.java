package dev.tidemark.connectors.mysql;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * How a binlog stores the values of one column.
 *
 * @param size the bytes of a value, or of its length prefix if values vary in length
 * @param digits the precision of a decimal, or the bytes of a fixed-length string
 * @param scale digits after the point
 */
record BinlogColumnFormat(Encoding encoding, int size, int digits, int scale) {
  private static final int[] DECIMAL_BYTES = {0, 1, 1, 2, 2, 3, 3, 4, 4};
  private static final int ENUM_CODE = 247;
  private static final int SET_CODE = 248;

  /** A way to store values, with a pattern of the declared types that are stored that way. */
  enum Encoding {
    INTEGER("(tiny|small|medium|big)?int"),
    FLOAT("float|double"),
    DECIMAL("decimal"),
    BIT("bit"),
    YEAR("year"),
    DATE("date"),
    TIME("time"),
    DATETIME("datetime"),
    TIMESTAMP("timestamp"),
    ENUM("enum"),
    SET("set"),
    JSON("json"),
    SPATIAL("geom.*|(multi)?(point|linestring|polygon)|vector"),
    BYTES("(var)?(char|binary)|.*(text|blob)|json|uuid|inet[46]|vector"),
    COMPRESSED("var(char|binary)|.*(text|blob)|json");

    private final String declaredTypes;

    Encoding(String declaredTypes) {
      this.declaredTypes = declaredTypes;
    }
  }

  /** Reads a type's metadata from a table map. Empty for the time types of MySQL 5.5. */
  static Optional<BinlogColumnFormat> read(int type, ByteBuffer in) {
    return Optional.ofNullable(
        switch (type) {
          case 1, 2 -> of(Encoding.INTEGER, type);
          case 9 -> of(Encoding.INTEGER, 3);
          case 3 -> of(Encoding.INTEGER, 4);
          case 8 -> of(Encoding.INTEGER, 8);
          case 4, 5 -> of(Encoding.FLOAT, in.get());
          case 10, 14 -> of(Encoding.DATE, 3);
          case 13 -> of(Encoding.YEAR, 1);
          case 15 -> of(Encoding.BYTES, BinlogBytes.littleEndian(in, 2) > 255 ? 2 : 1);
          case 16 -> of(Encoding.BIT, (in.get() + 7) / 8 + in.get());
          case 17 -> temporal(Encoding.TIMESTAMP, 4, in.get());
          case 18 -> temporal(Encoding.DATETIME, 5, in.get());
          case 19 -> temporal(Encoding.TIME, 3, in.get());
          case 245 -> of(Encoding.JSON, in.get());
          case 246 -> decimal(in.get(), in.get());
          case 140 -> of(Encoding.COMPRESSED, in.get());
          case 141 -> of(Encoding.COMPRESSED, BinlogBytes.littleEndian(in, 2) > 255 ? 2 : 1);
          case 252 -> of(Encoding.BYTES, in.get());
          case 242, 255 -> of(Encoding.SPATIAL, in.get());
          case 254 -> fixedString(Byte.toUnsignedInt(in.get()), Byte.toUnsignedInt(in.get()));
          default -> null;
        });
  }

  private static BinlogColumnFormat of(Encoding encoding, int size) {
    return new BinlogColumnFormat(encoding, size, 0, 0);
  }

  private static BinlogColumnFormat temporal(Encoding encoding, int whole, int scale) {
    return new BinlogColumnFormat(encoding, whole + (scale + 1) / 2, 0, scale);
  }

  /** Each nine digits take four bytes, on either side of the point. */
  private static BinlogColumnFormat decimal(int digits, int scale) {
    int size = IntStream.of(digits - scale, scale).map(n -> n / 9 * 4 + DECIMAL_BYTES[n % 9]).sum();
    return new BinlogColumnFormat(Encoding.DECIMAL, size, digits, scale);
  }

  /** The top two bits of a long string's length are stored, inverted, in {@code realType}. */
  private static BinlogColumnFormat fixedString(int realType, int low) {
    if (realType == ENUM_CODE || realType == SET_CODE) {
      return of(realType == ENUM_CODE ? Encoding.ENUM : Encoding.SET, low);
    }
    int length = low | (~realType & 0x30) << 4;
    return new BinlogColumnFormat(Encoding.BYTES, length > 255 ? 2 : 1, length, 0);
  }

  boolean canStore(String declaredType) {
    return MySqlTypes.base(declaredType).matches(encoding.declaredTypes);
  }

  /** Returns the length of the next value, and moves past its length prefix if it has one. */
  int readLength(ByteBuffer in) {
    return switch (encoding) {
      case BYTES, SPATIAL, COMPRESSED, JSON -> (int) BinlogBytes.littleEndian(in, size);
      default -> size;
    };
  }
}
