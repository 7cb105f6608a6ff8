package dev.tidemark.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import java.util.function.BiConsumer;

/** Decodes a value in PostgreSQL's text format, with the same result as {@link CopyDecoder}. */
interface PostgresTextDecoder {
  void add(Vector into, byte[] bytes, int start, int length);

  /**
   * @param wanted the column to produce, which has the type of {@code own} or is text
   * @param itemType for an array of a user-defined type, the base type of its items
   */
  static PostgresTextDecoder of(Column wanted, Column own, String itemType) {
    String type = PostgresTypes.nativeName(own).replaceFirst("\\(.*\\)", "");
    if (wanted.kind() == TypeKind.LIST) {
      // A snapshot casts these arrays to text[], which casts each item.
      PostgresTextDecoder item =
          type.isEmpty()
              ? cast(itemType)
              : type.equals("inet[]") ? cast("inet") : scalar(wanted.type().item());
      // The text of a box contains commas, so box arrays use semicolons.
      char separator = type.equals("box[]") || itemType.matches("box(\\[])?") ? ';' : ',';
      return ofText((into, text) -> PostgresTextParser.addArray(into, text, separator, item));
    }
    return wanted.equals(own) ? scalar(wanted.type()) : cast(type);
  }

  /** Imitates a cast to text, which differs from the printed form for a few types. */
  private static PostgresTextDecoder cast(String type) {
    return switch (type) {
      case "boolean" ->
          (into, bytes, start, length) -> into.addString(Boolean.toString(bytes[start] == 't'));
      case "character", "bpchar" ->
          (into, bytes, start, length) -> {
            int unpadded = length;
            while (unpadded > 0 && bytes[start + unpadded - 1] == ' ') {
              unpadded--;
            }
            into.addBytes(bytes, start, unpadded);
          };
      case "inet" ->
          ofText(
              (into, text) ->
                  into.addString(
                      text + (text.contains("/") ? "" : text.contains(":") ? "/128" : "/32")));
      default -> Vector::addBytes;
    };
  }

  private static PostgresTextDecoder scalar(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> (into, bytes, start, length) -> into.addLong(bytes[start] == 't' ? 1 : 0);
      case TEXT, JSON, NUMERIC -> Vector::addBytes;
      case SMALLINT, INTEGER, BIGINT, DECIMAL -> PostgresTextParser::addNumber;
      case FLOAT -> ofText((into, text) -> into.addDouble(Float.parseFloat(text)));
      case DOUBLE -> ofText((into, text) -> into.addDouble(Double.parseDouble(text)));
      case DATE, TIMESTAMP, TIMESTAMPTZ -> PostgresTextParser::addDateTime;
      default -> ofText(ValueParser::add);
    };
  }

  private static PostgresTextDecoder ofText(BiConsumer<Vector, String> add) {
    return (into, bytes, start, length) -> {
      String text = new String(bytes, start, length, UTF_8);
      try {
        add.accept(into, text);
      } catch (NumberFormatException e) {
        throw ValueException.notA(text, into.type());
      }
    };
  }
}
