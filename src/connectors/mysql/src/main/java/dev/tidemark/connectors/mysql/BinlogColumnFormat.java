package dev.tidemark.connectors.mysql;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * How a binlog stores the values of one column.
 *
 * @param size the bytes of a value or, if values vary in length, of the length before each
 * @param digits of a decimal, or the bytes of a fixed string
 * @param scale digits after the point
 */
record BinlogColumnFormat(Form form, int size, int digits, int scale) {
  private static final int[] DECIMAL_BYTES = {0, 1, 1, 2, 2, 3, 3, 4, 4};
  private static final int ENUM_CODE = 247;
  private static final int SET_CODE = 248;

  /** Each with the declared types that are stored so. */
  enum Form {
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

    private final String declared;

    Form(String declared) {
      this.declared = declared;
    }
  }

  /** Reads what qualifies a type. The times of MySQL 5.5 give nothing. */
  static Optional<BinlogColumnFormat> read(int type, ByteBuffer in) {
    return Optional.ofNullable(
        switch (type) {
          case 1, 2 -> of(Form.INTEGER, type);
          case 9 -> of(Form.INTEGER, 3);
          case 3 -> of(Form.INTEGER, 4);
          case 8 -> of(Form.INTEGER, 8);
          case 4, 5 -> of(Form.FLOAT, in.get());
          case 10, 14 -> of(Form.DATE, 3);
          case 13 -> of(Form.YEAR, 1);
          case 15 -> of(Form.BYTES, BinlogBytes.little(in, 2) > 255 ? 2 : 1);
          case 16 -> of(Form.BIT, (in.get() + 7) / 8 + in.get());
          case 17 -> timed(Form.TIMESTAMP, 4, in.get());
          case 18 -> timed(Form.DATETIME, 5, in.get());
          case 19 -> timed(Form.TIME, 3, in.get());
          case 245 -> of(Form.JSON, in.get());
          case 246 -> decimal(in.get(), in.get());
          case 140 -> of(Form.COMPRESSED, in.get());
          case 141 -> of(Form.COMPRESSED, BinlogBytes.little(in, 2) > 255 ? 2 : 1);
          case 252 -> of(Form.BYTES, in.get());
          case 242, 255 -> of(Form.SPATIAL, in.get());
          case 254 -> string(Byte.toUnsignedInt(in.get()), Byte.toUnsignedInt(in.get()));
          default -> null;
        });
  }

  private static BinlogColumnFormat of(Form form, int size) {
    return new BinlogColumnFormat(form, size, 0, 0);
  }

  private static BinlogColumnFormat timed(Form form, int whole, int scale) {
    return new BinlogColumnFormat(form, whole + (scale + 1) / 2, 0, scale);
  }

  /** Each nine digits take four bytes, on either side of the point. */
  private static BinlogColumnFormat decimal(int digits, int scale) {
    return new BinlogColumnFormat(
        Form.DECIMAL,
        IntStream.of(digits - scale, scale)
            .map(part -> part / 9 * 4 + DECIMAL_BYTES[part % 9])
            .sum(),
        digits,
        scale);
  }

  /** Two bits of a long string's length are in the real type's byte, inverted. */
  private static BinlogColumnFormat string(int real, int low) {
    if (real == ENUM_CODE || real == SET_CODE) {
      return of(real == ENUM_CODE ? Form.ENUM : Form.SET, low);
    }
    int length = low | (~real & 0x30) << 4;
    return new BinlogColumnFormat(Form.BYTES, length > 255 ? 2 : 1, length, 0);
  }

  boolean holds(String declaredType) {
    return MySqlTypes.base(declaredType).matches(form.declared);
  }

  /** The bytes of the next value, past its length if it has one. */
  int length(ByteBuffer in) {
    return switch (form) {
      case BYTES, SPATIAL, COMPRESSED, JSON -> (int) BinlogBytes.little(in, size);
      default -> size;
    };
  }
}
