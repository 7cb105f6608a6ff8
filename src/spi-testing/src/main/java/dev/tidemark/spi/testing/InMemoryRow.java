package dev.tidemark.spi.testing;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One row of an in-memory table.
 *
 * @param values the exact text of each value, by column name. A NULL has no entry.
 */
record InMemoryRow(Map<String, String> values) {
  static List<InMemoryRow> allOf(Batch batch) {
    List<InMemoryRow> rows = new ArrayList<>();
    for (int row = 0; row < batch.rows(); row++) {
      Map<String, String> values = new HashMap<>();
      for (int column = 0; column < batch.schema().size(); column++) {
        if (!batch.vector(column).isNull(row)) {
          values.put(
              batch.schema().get(column).name(), ValueFormatter.of(batch.vector(column), row));
        }
      }
      rows.add(new InMemoryRow(values));
    }
    return rows;
  }

  static Batch toBatch(Schema columns, List<InMemoryRow> rows) {
    Batch batch = new Batch(columns);
    rows.forEach(row -> row.addTo(batch, columns));
    return batch;
  }

  /** Adds this row's values to the first columns of a batch. */
  void addTo(Batch batch, Schema columns) {
    for (int column = 0; column < columns.size(); column++) {
      String text = values.get(columns.get(column).name());
      if (text == null) {
        batch.vector(column).addNull();
      } else {
        ValueParser.add(batch.vector(column), text);
      }
    }
  }

  /** This row with only some of its columns. */
  InMemoryRow pick(List<String> columns) {
    Map<String, String> picked = new HashMap<>(values);
    picked.keySet().retainAll(columns);
    return new InMemoryRow(picked);
  }

  /** This row with another row's values in some columns. */
  InMemoryRow updated(List<String> columns, InMemoryRow from) {
    Map<String, String> merged = new HashMap<>(values);
    columns.forEach(merged::remove);
    merged.putAll(from.pick(columns).values);
    return new InMemoryRow(merged);
  }

  /** The value of a column that holds numbers or times; empty if it is NULL. */
  Optional<CursorValue> cursorValue(String column, CursorType type) {
    return Optional.ofNullable(values.get(column)).map(type::parse);
  }
}
