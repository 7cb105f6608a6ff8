package dev.tidemark.spi.spec;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Identifiers;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An entity's name as {@code table} or {@code schema.table}. A part that holds a dot is written in
 * double quotes. Letter case is kept.
 */
public record TableName(@Nullable String schema, String table) {
  private static final String PART = "(\"(?:[^\"]|\"\")++\"|[^.]++)";
  private static final Pattern NAME = Pattern.compile(PART + "(?:\\." + PART + ")?");

  public static TableName parse(String entity, FileLine place) {
    Matcher parts = NAME.matcher(entity);
    if (!parts.matches()) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          Problem.quote(entity) + " does not name a table",
          place,
          "write table or schema.table, with double quotes around a part that holds a dot");
    }
    return parts.group(2) == null
        ? new TableName(null, unquote(parts.group(1)))
        : new TableName(unquote(parts.group(1)), unquote(parts.group(2)));
  }

  private static String unquote(String part) {
    boolean quoted = part.length() > 2 && part.startsWith("\"") && part.endsWith("\"");
    return quoted ? part.substring(1, part.length() - 1).replace("\"\"", "\"") : part;
  }

  public String sql() {
    return (schema == null ? "" : Identifiers.quote(schema) + ".") + Identifiers.quote(table);
  }

  /** The entity name that {@link #parse} reads as this name. An empty schema is left out. */
  public String entity() {
    return (schema == null || schema.isEmpty() ? "" : quoteIfNeeded(schema) + ".")
        + quoteIfNeeded(table);
  }

  private static String quoteIfNeeded(String part) {
    return part.isBlank() || part.contains(".") || part.contains("\"")
        ? Identifiers.quote(part)
        : part;
  }
}
