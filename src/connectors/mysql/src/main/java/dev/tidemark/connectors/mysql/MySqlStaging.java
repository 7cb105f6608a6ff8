package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.BatchInsert;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.ShardableStage;
import dev.tidemark.connectors.jdbc.StagingTable;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;

/** Stages rows with LOAD DATA LOCAL if the server allows that, and otherwise with INSERTs. */
final class MySqlStaging extends StagingTable implements ShardableStage {
  static final long FIRST_DAY = LocalDate.of(0, 1, 1).toEpochDay();
  static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  private final MySqlTargetTable table;

  MySqlStaging(JdbcSession session, MySqlTargetTable table, String project) {
    super(session, table, project);
    this.table = table;
  }

  /** With no index on either side, the merge would compare every pair of rows. */
  @Override
  protected List<String> constraints(SinkLoad load) {
    String primary = "PRIMARY KEY (" + TAG + ")";
    return needsIndex(load)
        ? List.of(primary, "INDEX (" + Identifiers.quoteAll(load.key().names()) + ")")
        : List.of(primary);
  }

  /** A sweep looks each row of the target up in the stage. */
  private boolean needsIndex(SinkLoad load) {
    return lacksIndex(load)
        || (load.tracking() != null
            && load.tracking().sweeps()
            && !table.columnsOf(table.simpleName()).isEmpty());
  }

  private boolean lacksIndex(SinkLoad load) {
    return load.merge() != null
        && !table.columnsOf(table.simpleName()).isEmpty()
        && table.missingIndex(load.key().names()).isPresent();
  }

  /** MariaDB uses hash joins only if told to, and then even where an index would be faster. */
  @Override
  public String open(SinkLoad load, List<StagingReceipt> receipts) {
    if (table.features().isMariaDb() && lacksIndex(load)) {
      session.execute(
          "SET join_cache_level = 4, join_buffer_size = 67108864, join_buffer_space_limit ="
              + " 134217728");
    }
    return super.open(load, receipts);
  }

  @Override
  public String hash(String value, boolean isText) {
    return "CRC32(" + (isText ? "LOWER(RTRIM(" + value + "))" : value) + ")";
  }

  @Override
  public void lockOnlyMatchedRows(SinkLoad load) {
    table.lookUpBy(load.key().names());
  }

  @Override
  protected List<String> tables() {
    return session.column(
        "SELECT table_name FROM information_schema.tables WHERE table_schema = "
            + Identifiers.literal(table.database)
            + " AND table_name LIKE 'tidemark_stage_%'");
  }

  @Override
  protected Bulk bulk(String quotedName, Schema columns) {
    long packetBytes = table.features().packetBytes();
    BatchInsert.Binder binder =
        (statement, parameter, vector, row) -> bind(statement, parameter, vector, row, packetBytes);
    Bulk inserts =
        new BatchInsert(session, quotedName, Collections.nCopies(columns.size(), binder));
    boolean canLoad =
        columns.columns().stream()
                .allMatch(column -> LoadDataEncoder.supports(column, table.typeOf(column)))
            && session.number("SELECT @@local_infile + 0") == 1;
    return canLoad ? new LoadDataWriter(session, quotedName, inserts, packetBytes) : inserts;
  }

  private static void bind(
      PreparedStatement statement, int parameter, Vector vector, int row, long packetBytes)
      throws SQLException {
    if (vector.isNull(row)) {
      statement.setNull(parameter, Types.NULL);
      return;
    }
    TypeKind kind = vector.type().kind();
    if (!vector.type().fitsLong() && vector.length(row) >= packetBytes) {
      String what = "a value of " + vector.length(row) + " bytes";
      throw new ValueException(what + ", past the server's max_allowed_packet of " + packetBytes);
    }
    switch (kind) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT -> statement.setLong(parameter, vector.getLong(row));
      case FLOAT, DOUBLE -> {
        if (!Double.isFinite(vector.getDouble(row))) {
          throw ValueException.notA(ValueFormatter.of(vector, row), "MySQL's " + vector.type());
        }
        statement.setDouble(parameter, vector.getDouble(row));
      }
      case DECIMAL -> statement.setBigDecimal(parameter, vector.getDecimal(row));
      case BINARY -> statement.setBytes(parameter, vector.getBytes(row));
      case DATE, TIMESTAMP, TIMESTAMPTZ -> {
        long value = vector.getLong(row);
        boolean isDate = kind == TypeKind.DATE;
        long days = isDate ? value : Math.floorDiv(value, DateTimes.MICROS_PER_DAY);
        if (days < FIRST_DAY || days > LAST_DAY) {
          throw ValueException.notA(ValueFormatter.of(vector, row), "MySQL's years 0 to 9999");
        }
        String text = isDate ? DateTimes.date(days) : DateTimes.timestamp(value, ' ', false);
        statement.setString(parameter, text);
      }
      default -> statement.setString(parameter, ValueFormatter.of(vector, row));
    }
  }
}
