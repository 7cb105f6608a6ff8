package dev.tidemark.cli.init;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.core.config.EnvironmentVariables;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC URL as the settings of a connection. No message quotes the URL, which may hold a password.
 *
 * @param settings as they are written in {@code connections.yml}, so a <code>${NAME}</code> is kept
 * @param password empty if there is none
 * @param schemas those to mirror; all, if this is empty
 */
record JdbcUrl(
    String connector, Map<String, String> settings, String password, List<String> schemas) {
  private static final String ADDRESS =
      "(?<host>\\[[^]]*]|[^:/?;,\\\\]*)(?<instance>\\\\[^:;]*)?(?::(?<port>\\d+|\\$\\{\\w+}))?";
  private static final Pattern SERVER =
      Pattern.compile(
          "(?s)(?:jdbc:)?(?<scheme>postgres(?:ql)?|mysql|mariadb)://(?:(?<user>[^:?]*)(?::(?<password>[^?]*))?@)?"
              + ADDRESS
              + "(?:/(?<database>[^?]*))?(?:\\?(?<query>.*))?");
  private static final Pattern SQL_SERVER =
      Pattern.compile("(?s)jdbc:sqlserver://" + ADDRESS + "(?:;(?<query>.*))?");

  /** A value in braces may hold a semicolon, and a doubled closing brace. */
  private static final Pattern PROPERTY =
      Pattern.compile(
          "(?s)\\G\\s*+([^=;]*+)(?:=\\s*+(?:\\{((?:[^}]|}})*+)}\\s*+|([^;]*+)))?(?:;|\\z)");

  private static final Pattern FILE =
      Pattern.compile("(?s)jdbc:(sqlite|duckdb):([^?;]*)(?:[?;](.*))?");

  /** The ways in which drivers take a user and password, each with what stands before it. */
  private static final Pattern CREDENTIAL =
      Pattern.compile("(?i)([?&;:,])(user|password|pwd)=(\\{(?:[^}]|}})*+}|[^&;]*)([&;]?)");

  private static final Pattern BEFORE_HOST =
      Pattern.compile("(?<=//)([^:/?;@]+):([^?;]*)@|(?<=:thin:|:oci:)([^/@]+)/(.*)(?=@)");
  private static final Pattern OTHER_SECRET =
      Pattern.compile("(?i)[?&;:,]([\\w.]*(?:passw|pwd|secret|token)\\w*|\\w*key(?!=\\$\\{))=");

  static JdbcUrl parse(String url, Optional<Path> driverJar) {
    if (driverJar.isPresent()) {
      return generic(url, driverJar.get());
    }
    Matcher server = SERVER.matcher(url);
    if (server.matches() && server.group("instance") == null) {
      return server(server);
    }
    Matcher sqlServer = SQL_SERVER.matcher(url);
    if (sqlServer.matches()) {
      return sqlServer(sqlServer);
    }
    Matcher file = FILE.matcher(url);
    if (file.matches()) {
      return file(file);
    }
    throw url.matches("(?s)(jdbc:)?(postgres(ql)?|mysql|mariadb|sqlserver):.*")
        ? usage(
            "the URL of --from does not name one server",
            "write it as jdbc:postgresql://HOST:PORT/DATABASE?user=USER&password=PASSWORD, or as"
                + " that driver's like")
        : usage(
            "the URL of --from is not for a database that has a connector of its own",
            "begin it with jdbc:postgresql:, jdbc:mysql:, jdbc:mariadb:, jdbc:sqlserver:,"
                + " jdbc:sqlite: or jdbc:duckdb:, or add --driver-jar FILE");
  }

  private static JdbcUrl server(Matcher url) {
    String scheme = url.group("scheme");
    // MariaDB's driver alone takes a URL's text as it stands.
    UnaryOperator<String> decode = scheme.equals("mariadb") ? text -> text : JdbcUrl::decode;
    UrlSettings settings = new UrlSettings(scheme.startsWith("postgres") ? "postgres" : scheme);
    for (String part : List.of("host", "port", "database", "user", "password")) {
      settings.put(
          part,
          decode.apply(
              requireNonNullElse(url.group(part), "")
                  .replace("+", scheme.equals("mariadb") ? "+" : "%2B")));
    }
    for (String parameter : split(url.group("query"), "&")) {
      String[] pair = parameter.split("=", 2);
      settings.carry(pair[0], pair.length == 1 ? null : decode.apply(pair[1]));
    }
    return settings.ofServer();
  }

  private static JdbcUrl sqlServer(Matcher url) {
    UrlSettings settings = new UrlSettings("sqlserver");
    settings.put("host", url.group("host"));
    settings.put("port", requireNonNullElse(url.group("port"), ""));
    String properties = requireNonNullElse(url.group("query"), "");
    Matcher property = PROPERTY.matcher(properties);
    for (int at = 0; at < properties.length(); at = property.end()) {
      if (!property.find()) {
        throw usage(
            "text follows a value in braces in the URL of --from",
            "double each } inside the braces");
      }
      if (!property.group(1).isBlank()) {
        String plain = property.group(3);
        settings.carry(
            property.group(1).strip(),
            property.group(2) != null
                ? property.group(2).replace("}}", "}")
                : plain == null ? null : plain.strip());
      }
    }
    JdbcUrl parsed = settings.ofServer();
    if (url.group("instance") != null && !parsed.settings().containsKey("port")) {
      throw usage("the URL of --from names an instance but not its port", "write HOST:PORT");
    }
    return parsed;
  }

  private static JdbcUrl file(Matcher url) {
    UrlSettings settings = new UrlSettings(url.group(1));
    for (String parameter : split(url.group(3), "[&;]")) {
      settings.carry(parameter.split("=", 2)[0], parameter.contains("=") ? "" : null);
    }
    settings.requireAllCarried();
    String path =
        url.group(2).startsWith("file:")
            ? decode(url.group(2).replaceFirst("^file:(//(?=/))?", "").replace("+", "%2B"))
            : url.group(2);
    if (path.isEmpty() || path.startsWith(":memory:")) {
      throw usage("the URL of --from names no file", "write it as jdbc:" + url.group(1) + ":PATH");
    }
    return new JdbcUrl(url.group(1), Map.of("path", absolute(Path.of(path))), "", List.of());
  }

  /** The driver gets the rest of the URL as it is. */
  private static JdbcUrl generic(String url, Path driverJar) {
    UrlSettings settings = new UrlSettings("jdbc");
    String rest = url;
    for (Matcher found = CREDENTIAL.matcher(rest); found.find(); found = CREDENTIAL.matcher(rest)) {
      String value = found.group(3);
      boolean inQuery = found.group(1).matches("[?&]");
      settings.put(
          found.group(2).equalsIgnoreCase("user") ? "user" : "password",
          inQuery
              ? decode(value)
              : value.matches("(?s)\\{.*}")
                  ? value.substring(1, value.length() - 1).replace("}}", "}")
                  : value);
      String after = rest.substring(found.end());
      // Some drivers want a semicolon after the last property.
      boolean more = !after.isEmpty() || (found.group(4).equals(";") && found.group(1).equals(";"));
      rest = rest.substring(0, found.start()) + (more ? found.group(1) : "") + after;
    }
    Matcher beforeHost = BEFORE_HOST.matcher(rest);
    if (beforeHost.find()) {
      boolean uri = beforeHost.group(1) != null;
      settings.put("user", uri ? decode(beforeHost.group(1)) : beforeHost.group(3));
      settings.put(
          "password",
          uri
              ? decode(beforeHost.group(2).replace("+", "%2B"))
              : beforeHost.group(4).replaceFirst("^\"(.*)\"$", "$1"));
      rest = beforeHost.replaceFirst("");
    }
    Matcher secret = OTHER_SECRET.matcher(rest);
    if (secret.find()) {
      throw usage(
          "the parameter "
              + Problem.show(secret.group(1))
              + " of --from looks like a secret, which would be written into connections.yml",
          "leave it out, or give it as password=${NAME} if the driver takes it that way");
    }
    settings.put("url", rest);
    settings.put("driver_jar", absolute(driverJar));
    return settings.done();
  }

  private static String absolute(Path file) {
    return EnvironmentVariables.escape(file.toAbsolutePath().normalize().toString());
  }

  private static List<String> split(@Nullable String query, String separator) {
    return Pattern.compile(separator)
        .splitAsStream(requireNonNullElse(query, ""))
        .filter(part -> !part.isEmpty())
        .toList();
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException quotesTheText) {
      throw usage("the URL of --from has a % with no two hex digits after it", "write a % as %25");
    }
  }

  static TidemarkException usage(String what, String fix) {
    return new TidemarkException(ErrorCode.USAGE, what, null, fix);
  }

  @Override
  public String toString() {
    return connector + " " + settings;
  }
}
