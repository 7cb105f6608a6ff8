package dev.tidemark.testing.sqlserver;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tokens of one response, as [MS-TDS] lays them out. */
final class Reply {
  static final int ROW = 0xD1;
  static final int DONE = 0xFD;
  static final int DONE_PROC = 0xFE;
  static final int DONE_IN_PROC = 0xFF;
  static final int COUNTED = 0x10;
  static final int ATTENTION = 0x20;
  static final int SELECT = 0xC1;
  static final int EXECUTE = 0xE0;

  /** Says of the end of a call that another call of the same request follows. */
  static final int IN_BATCH = 0x80;

  private static final int MORE = 1;
  private static final int FAILED = 2;
  private static final int DONE_BYTES = 13;

  private final Encoder out = new Encoder();
  private int afterDone = -1;

  void done(int token, int status, int command, long rows) {
    out.number(token, 1).number(status | MORE, 2).number(command, 2).number(rows, 8);
    afterDone = out.size();
  }

  void result(List<Term> columns, List<List<@Nullable Object>> rows) {
    out.number(0x81, 1).number(columns.size(), 2);
    columns.forEach(
        column ->
            out.number(column.type().is("timestamp") ? 0x50 : 0, 4)
                .number(9, 2)
                .type(column.type())
                .text(column.name(), 1));
    for (List<@Nullable Object> row : rows) {
      out.number(ROW, 1);
      for (int i = 0; i < columns.size(); i++) {
        out.value(row.get(i), columns.get(i).type());
      }
    }
  }

  /** An error, and the token that ends what failed. */
  void error(SqlError error, int token) {
    String message = String.valueOf(error.getMessage());
    sized(
        0xAA,
        new Encoder()
            .number(error.number(), 4)
            .number(1, 1)
            .number(16, 1)
            .text(message.substring(0, Math.min(message.length(), 2047)), 2)
            .text("", 1)
            .text("", 1)
            .number(1, 4));
    done(token, FAILED, 0, 0);
  }

  void status(long status) {
    out.number(0x79, 1).number(status, 4);
  }

  /** Ends a call in a batch. */
  void returned(long status) {
    status(status);
    done(DONE_PROC, 0, EXECUTE, 0);
  }

  /** The handle of a prepared statement, as an output parameter. */
  void handle(long handle) {
    out.number(0xAC, 1)
        .number(0, 2)
        .text("", 1)
        .number(1, 1)
        .number(0, 6)
        .type(SqlType.INT)
        .value(handle, SqlType.INT);
  }

  void loggedIn(String database, int packetSize) {
    sized(0xE3, new Encoder().number(1, 1).text(database, 1).text("", 1));
    sized(0xE3, new Encoder().number(7, 1).number(5, 1).collation().number(0, 1));
    // TDS 7.4, from SQL Server 2016.
    sized(
        0xAD,
        new Encoder()
            .number(1, 1)
            .number(0x04000074, 4)
            .text("Microsoft SQL Server", 1)
            .number(13, 4));
    sized(0xE3, new Encoder().number(4, 1).text(Integer.toString(packetSize), 1).text("4096", 1));
  }

  private void sized(int token, Encoder body) {
    out.number(token, 1).number(body.size(), 2).bytes(body.toArray());
  }

  /** The whole response, whose last token says that no more follow. */
  byte[] finish() {
    if (afterDone != out.size()) {
      done(DONE, 0, 0, 0);
    }
    byte[] bytes = out.toArray();
    bytes[bytes.length - DONE_BYTES + 1] &= (byte) ~MORE;
    return bytes;
  }
}
