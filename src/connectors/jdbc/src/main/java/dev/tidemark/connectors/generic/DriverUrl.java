package dev.tidemark.connectors.generic;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The JDBC URL of a connection. The URL is stored as the user wrote it, and each process that
 * connects looks up the environment variables in it.
 *
 * @param text the URL with its environment variables expanded
 */
record DriverUrl(String text) {
  private static final Pattern WRITTEN_SECRET =
      Pattern.compile(
          "(?i)(pass(word|wd|phrase)?|pwd|secret|token|credentials?|(api|private|pvt|secret|access|account)_?key(_?base64)?)\\s*=(?!\\$\\{)|//[^/?;:]*:(?!\\$\\{)[^/?;]*@|:\\w+/(?!\\$\\{)[^/@]+@");
  private static final Pattern DATABASE_PARAMETER =
      Pattern.compile("(?i)(?<=[?&;:])(\\w*(database|schema|catalog)\\w*|db)=[^&;]*");

  static final Option<String> OPTION =
      Option.of(
              "url",
              new OptionType<>("a JDBC URL", DriverUrl::parse),
              "As the driver wants it. A secret in it must be given as `${NAME}`.")
          .required();

  private static Optional<String> parse(ConfigNode node) {
    if (!(node instanceof ConfigNode.Scalar url)) {
      return Optional.empty();
    }
    if (WRITTEN_SECRET.matcher(url.text()).find()) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "'url' holds a password",
          node.place(),
          "move it to 'password' or 'password_file', or write ${NAME} in its place");
    }
    return Optional.of(url.text())
        .filter(text -> EnvironmentVariables.expand(text, url.place()).startsWith("jdbc:"));
  }

  static DriverUrl of(ConnectionSpec connection) {
    return new DriverUrl(
        EnvironmentVariables.expand(
            connection.options().get(OPTION), connection.options().placeOf(OPTION)));
  }

  /** Returns the URL without its parameters and credentials, so that it can be shown. */
  String redacted() {
    return text.replaceFirst("(?<=//)[^?;]*@|(?<=:)\\w+/[^/].*(?=@)", "")
        .replaceFirst("(?s)([?;]|:\\w+=).*", "");
  }

  /** Returns the parts of the URL that identify the data: the server, database and schema. */
  String origin() {
    return redacted()
        + DATABASE_PARAMETER
            .matcher(text)
            .results()
            .map(parameter -> " " + parameter.group())
            .collect(joining());
  }

  @Override
  public String toString() {
    return redacted();
  }
}
