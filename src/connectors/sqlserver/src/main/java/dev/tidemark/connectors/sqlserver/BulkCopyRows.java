package dev.tidemark.connectors.sqlserver;

import com.microsoft.sqlserver.jdbc.ISQLServerBulkData;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.TypeKind;
import java.sql.Types;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Presents a batch to the driver's bulk copy. All values are checked before any is sent. Times are
 * sent as ISO text, so that the JVM's zone and the Julian calendar cannot affect them.
 */
final class BulkCopyRows implements ISQLServerBulkData {
  private static final long serialVersionUID = 1;
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  /** Room for a time with its offset, or for a UUID. */
  private static final int TEXT_FORM = 40;

  private final transient List<String> names;
  private final transient List<SqlServerType> types;
  private final transient @Nullable Object[][] rows;
  private int current = -1;

  /** {@code types} are those of the stage's columns. */
  BulkCopyRows(Batch batch, List<SqlServerType> types) {
    this.types = types;
    names = batch.schema().names();
    rows = new Object[batch.rows()][types.size()];
    for (int column = 0; column < types.size(); column++) {
      Vector vector = batch.vector(column);
      try {
        for (int row = 0; row < rows.length; row++) {
          rows[row][column] = vector.isNull(row) ? null : value(vector, row, types.get(column));
        }
      } catch (ValueException e) {
        throw e.in(names.get(column), "correct the value at the source, or convert it in the SQL");
      }
    }
  }

  private static Object value(Vector vector, int row, SqlServerType type) {
    TypeKind kind = vector.type().kind();
    return switch (kind) {
      case BOOLEAN -> vector.getLong(row) != 0;
      case SMALLINT, INTEGER -> (int) vector.getLong(row);
      case BIGINT -> vector.getLong(row);
      case FLOAT -> (float) finite(vector, row);
      case DOUBLE -> finite(vector, row);
      case DECIMAL -> vector.getDecimal(row);
      case BINARY, WIRE -> {
        requireRoom(vector.length(row), "bytes", type);
        yield vector.getBytes(row);
      }
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> {
        long days =
            kind == TypeKind.DATE
                ? vector.getLong(row)
                : Math.floorDiv(vector.getLong(row), DateTimes.MICROS_PER_DAY);
        if (kind == TypeKind.TIME ? days != 0 : days < FIRST_DAY || days > LAST_DAY) {
          throw ValueException.notA(
              ValueFormatter.of(vector, row),
              kind == TypeKind.TIME ? "SQL Server's time" : "SQL Server's years 1 to 9999");
        }
        yield ValueFormatter.of(vector, row);
      }
      default -> {
        String text = ValueFormatter.of(vector, row);
        requireRoom(text.length(), "characters", type);
        yield text;
      }
    };
  }

  private static double finite(Vector vector, int row) {
    if (!Double.isFinite(vector.getDouble(row))) {
      throw ValueException.notA(ValueFormatter.of(vector, row), "SQL Server's float");
    }
    return vector.getDouble(row);
  }

  private static void requireRoom(int length, String units, SqlServerType type) {
    if (type.size() > 0 && length > type.size()) {
      throw new ValueException(
          Strings.format(
              "a value of %s %s, past the %s that SQL Server has room for in this key",
              length, units, type.size()));
    }
  }

  @Override
  public Set<Integer> getColumnOrdinals() {
    return IntStream.rangeClosed(1, types.size())
        .boxed()
        .collect(Collectors.toCollection(TreeSet::new));
  }

  @Override
  public String getColumnName(int column) {
    return names.get(column - 1);
  }

  @Override
  public int getColumnType(int column) {
    return switch (types.get(column - 1).dataType().kind()) {
      case BOOLEAN -> Types.BIT;
      case SMALLINT -> Types.SMALLINT;
      case INTEGER -> Types.INTEGER;
      case BIGINT -> Types.BIGINT;
      case FLOAT -> Types.REAL;
      case DOUBLE -> Types.DOUBLE;
      case DECIMAL -> types.get(column - 1).is("numeric") ? Types.NUMERIC : Types.DECIMAL;
      case BINARY -> Types.VARBINARY;
      case TEXT -> Types.NVARCHAR;
      default -> Types.VARCHAR;
    };
  }

  /** The driver streams whatever may be longer than 8,000 bytes. */
  @Override
  public int getPrecision(int column) {
    int size = types.get(column - 1).size();
    return size == SqlServerType.MAX ? Integer.MAX_VALUE : size == 0 ? TEXT_FORM : size;
  }

  @Override
  public int getScale(int column) {
    return types.get(column - 1).scale();
  }

  @Override
  public boolean next() {
    return ++current < rows.length;
  }

  @Override
  public @Nullable Object[] getRowData() {
    return rows[current];
  }
}
