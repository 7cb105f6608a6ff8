package dev.tidemark.spi.config;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads environment variables into settings. */
public final class EnvironmentVariables {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\$\\{|\\$\\{(?:(\\w+)})?");

  private EnvironmentVariables() {}

  /** Replaces each <code>${NAME}</code>. <code>$${</code> is a literal <code>${</code>. */
  public static String expand(String text, FileLine place) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            match -> {
              if (match.group().equals("${")) {
                throw new TidemarkException(
                    ErrorCode.BAD_VALUE,
                    "a value has a ${ that does not start a ${NAME}",
                    place,
                    "write ${NAME} with letters, digits and _ only, or $${ for a literal ${");
              }
              return Matcher.quoteReplacement(
                  match.group(1) == null ? "${" : require(match.group(1), place));
            });
  }

  /** The text that {@link #expand} turns into this one. */
  public static String escape(String text) {
    return text.replace("${", "$${");
  }

  public static String require(String name, FileLine place) {
    String value = System.getenv(name);
    if (value == null) {
      throw new TidemarkException(
          ErrorCode.UNSET_VARIABLE,
          "the environment variable " + name + " is not set",
          place,
          "export " + name + " before running");
    }
    return value;
  }
}
