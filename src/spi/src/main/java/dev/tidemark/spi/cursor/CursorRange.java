package dev.tidemark.spi.cursor;

import java.io.Serializable;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;

/** The rows of one slice: those whose cursor lies in an interval, and perhaps those with none. */
public record CursorRange(Cursor cursor, List<Interval> intervals, boolean nulls)
    implements Serializable {
  public CursorRange {
    intervals = intervals.stream().filter(interval -> !interval.isEmpty()).toList();
  }

  public static CursorRange of(Cursor cursor, Interval interval) {
    return new CursorRange(cursor, List.of(interval), false);
  }

  public boolean isEmpty() {
    return intervals.isEmpty() && !nulls;
  }

  public boolean contains(CursorValue value) {
    for (Interval interval : intervals) {
      if (interval.contains(value)) {
        return true;
      }
    }
    return false;
  }

  /** The range as a SQL condition on {@code column}, with values spelled by {@code literal}. */
  public String toSql(String column, Function<CursorValue, String> literal) {
    StringJoiner sql = new StringJoiner(" OR ", "(", ")").setEmptyValue("1 = 0");
    intervals.forEach(interval -> sql.add(interval.toSql(column, literal)));
    return (nulls ? sql.add(column + " IS NULL") : sql).toString();
  }

  /** The range as people read it. */
  @Override
  public String toString() {
    String sql = toSql(cursor.column(), CursorValue::toString);
    return isEmpty() ? "nothing" : sql.substring(1, sql.length() - 1);
  }
}
