package dev.tidemark.connectors.files;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.spi.type.TypeNames;
import dev.tidemark.spi.type.TypeWidening;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Merges the columns of Parquet files and partition folders with those of earlier runs. */
final class ParquetSchemaMerger {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern WHOLE_NUMBER = Pattern.compile("0|-?[1-9]\\d{0,17}");

  /** A column as state stores it, with its DuckDB type. */
  record Stored(String name, String type) {}

  private final Map<String, Column> remembered = new LinkedHashMap<>();
  private final Map<String, Column> columns = new LinkedHashMap<>();

  /** The partition columns whose folders have had only NULL values so far. */
  private final Set<String> untyped = new HashSet<>();

  ParquetSchemaMerger(String state) {
    try {
      for (Stored column :
          state.isEmpty() ? new Stored[0] : JSON.readValue(state, Stored[].class)) {
        DataType type = TypeNames.parse(column.type()).orElse(DataType.TEXT);
        NativeType original = new NativeType(TypeNames.DIALECT, column.type());
        remembered.put(Identifiers.fold(column.name()), new Column(column.name(), type, original));
      }
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("not a list of columns", e);
    }
    columns.putAll(remembered);
  }

  /** A column takes the newest file's type, unless its remembered type can hold that type. */
  void addFile(Schema own) {
    for (Column column : own.columns()) {
      String name = Identifiers.fold(column.name());
      Column old = remembered.get(name);
      boolean keepsOld =
          old != null
              && !old.type().equals(column.type())
              && TypeWidening.of(old.type(), column.type()).equals(Optional.of(old.type()));
      columns.put(name, old == null ? column : keepsOld ? old : column.named(old.name()));
      untyped.remove(name);
    }
  }

  /** A partition column is a number or a date only if all its values are in canonical form. */
  void addFolder(String column, @Nullable String value) {
    String name = Identifiers.fold(column);
    Column known = columns.get(name);
    if (value == null) {
      if (known == null) {
        columns.put(name, Column.of(column, DataType.TEXT));
        untyped.add(name);
      }
      return;
    }
    boolean isDate = value.matches("\\d{4}-\\d\\d-\\d\\d") && DateTimes.parse(value).isPresent();
    TypeKind kind =
        WHOLE_NUMBER.matcher(value).matches()
            ? TypeKind.BIGINT
            : isDate ? TypeKind.DATE : TypeKind.TEXT;
    if (known == null || untyped.remove(name)) {
      columns.put(name, Column.of(column, DataType.of(kind)));
    } else if (known.kind() != kind
        && (known.kind() == TypeKind.BIGINT || known.kind() == TypeKind.DATE)) {
      columns.put(name, Column.of(known.name(), DataType.TEXT));
    }
  }

  Schema schema() {
    return new Schema(List.copyOf(columns.values()));
  }

  String toState() {
    Stream<Stored> stored =
        columns.values().stream().map(column -> new Stored(column.name(), TypeNames.of(column)));
    return JSON.valueToTree(stored.toList()).toString();
  }
}
