package dev.tidemark.connectors.generic;

import static dev.tidemark.spi.problem.TidemarkException.usage;

import dev.tidemark.connectors.jdbc.JdbcUrlParser;
import dev.tidemark.spi.SupportsDiscovery.UrlSettings;
import dev.tidemark.spi.problem.Problem;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes the user and the password out of any driver's URL. The driver gets the rest unchanged. */
final class GenericUrlParser extends JdbcUrlParser {
  /** A user or a password as a parameter, with the separators before and after it. */
  private static final Pattern CREDENTIAL =
      Pattern.compile("(?i)([?&;:,])(user|password|pwd)=(\\{(?:[^}]|}})*+}|[^&;]*)([&;]?)");

  private static final Pattern BEFORE_HOST =
      Pattern.compile("(?<=//)([^:/?;@]+):([^?;]*)@|(?<=:thin:|:oci:)([^/@]+)/(.*)(?=@)");
  private static final Pattern OTHER_SECRET =
      Pattern.compile("(?i)[?&;:,]([\\w.]*(?:passw|pwd|secret|token)\\w*|\\w*key(?!=\\$\\{))=");

  UrlSettings parse(String url, Path driverJar) {
    String rest = url;
    for (Matcher found = CREDENTIAL.matcher(rest); found.find(); found = CREDENTIAL.matcher(rest)) {
      String value =
          found.group(1).matches("[?&]") ? decode(found.group(3)) : unbrace(found.group(3));
      put(found.group(2).equalsIgnoreCase("user") ? "user" : "password", value);
      String after = rest.substring(found.end());
      // Some drivers want a semicolon after the last property.
      boolean more = !after.isEmpty() || (found.group(4).equals(";") && found.group(1).equals(";"));
      rest = rest.substring(0, found.start()) + (more ? found.group(1) : "") + after;
    }
    Matcher login = BEFORE_HOST.matcher(rest);
    if (login.find()) {
      boolean isUri = login.group(1) != null;
      put("user", isUri ? decode(login.group(1)) : login.group(3));
      put(
          "password",
          isUri
              ? decode(login.group(2).replace("+", "%2B"))
              : login.group(4).replaceFirst("^\"(.*)\"$", "$1"));
      rest = login.replaceFirst("");
    }
    Matcher secret = OTHER_SECRET.matcher(rest);
    if (secret.find()) {
      throw usage(
          "the parameter "
              + Problem.quote(secret.group(1))
              + " of --from looks like a secret, which would be written into connections.yml",
          "leave it out, or give it as password=${NAME} if the driver takes it that way");
    }
    put("url", rest);
    put("driver_jar", absolute(driverJar));
    return finish();
  }

  private static String unbrace(String value) {
    return value.matches("(?s)\\{.*}")
        ? value.substring(1, value.length() - 1).replace("}}", "}")
        : value;
  }
}
