package dev.tidemark.project.mirror;

import dev.tidemark.spi.problem.FileLine;
import java.util.regex.Pattern;

/**
 * A pattern of {@code mirrors.yml}, in which {@code *} stands for any text and {@code ?} for one
 * character. With a dot it matches {@code schema.table}, and without one it matches a table's name
 * in any schema.
 */
public record TablePattern(String text, FileLine place) {
  public boolean matches(String schema, String table) {
    Pattern regex =
        Pattern.compile(
            Pattern.quote(text).replace("*", "\\E.*\\Q").replace("?", "\\E.\\Q"), Pattern.DOTALL);
    return regex.matcher(table).matches()
        || (text.contains(".") && regex.matcher(schema + "." + table).matches());
  }

  boolean hasWildcard() {
    return text.contains("*") || text.contains("?");
  }
}
