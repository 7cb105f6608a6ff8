package dev.tidemark.duck;

import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.spi.type.TypeNames;
import java.util.StringJoiner;
import java.util.UUID;

/**
 * A query to stream.
 *
 * @param actual its columns, as {@link DuckDbSession#describe} gives them
 * @param wanted the columns to deliver, by position
 * @param rowBytes about how large its widest rows are, or 0 if they are not known to be large
 */
public record DuckDbQuery(String sql, Schema actual, Schema wanted, long rowBytes) {
  public DuckDbQuery(String sql, Schema actual, Schema wanted) {
    this(sql, actual, wanted, 0);
  }

  /** The query, cast to the few Arrow types that {@link ArrowResult} reads. */
  String arrowSql() {
    StringJoiner casts = new StringJoiner(", ");
    StringJoiner aliases = new StringJoiner(", ");
    for (int i = 0; i < actual.size(); i++) {
      Column own = actual.get(i);
      DataType type = own.type();
      boolean nanos = TypeNames.of(own).startsWith("TIMESTAMP_NS");
      boolean asText = nanos || !type.equals(wanted.get(i).type());
      // The inner cast turns a struct or a map into JSON, and an array into a list.
      String value =
          nanos || (asText && type.kind() == TypeKind.DECIMAL)
              ? "c" + i
              : "CAST(c" + i + " AS " + TypeNames.of(type) + ")";
      if (asText && type.kind() == TypeKind.LIST) {
        value = "to_json(" + value + ")";
      }
      casts.add("CAST(" + value + " AS " + (asText ? "VARCHAR" : arrowCompatibleType(type)) + ")");
      aliases.add("c" + i);
    }
    return "SELECT " + casts + " FROM (" + sql + "\n) AS result(" + aliases + ")";
  }

  private static String arrowCompatibleType(DataType type) {
    return switch (type.kind()) {
      case UUID, JSON -> "VARCHAR";
      case LIST -> arrowCompatibleType(type.item()) + "[]";
      default -> TypeNames.of(type);
    };
  }
}
