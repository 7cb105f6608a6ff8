package dev.tidemark.cli.init;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.type.Identifiers;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns each parameter of one driver's URL into a setting, or refuses it by name. */
final class UrlSettings {
  private static final Map<String, String> SQL_SERVER =
      Map.ofEntries(
          Map.entry("servername", "host"),
          Map.entry("portnumber", "port"),
          Map.entry("port", "port"),
          Map.entry("databasename", "database"),
          Map.entry("database", "database"),
          Map.entry("user", "user"),
          Map.entry("username", "user"),
          Map.entry("password", "password"),
          Map.entry("authentication", "authentication"),
          Map.entry("encrypt", "encrypt"),
          Map.entry("trustservercertificate", "trust_server_certificate"),
          Map.entry("logintimeout", "connect_timeout_seconds"),
          Map.entry("querytimeout", "command_timeout_seconds"));
  private static final Map<String, String> POSTGRES =
      Map.of(
          "user",
          "user",
          "password",
          "password",
          "sslmode",
          "ssl_mode",
          "connecttimeout",
          "connect_timeout_seconds",
          "logintimeout",
          "connect_timeout_seconds");
  private static final Map<String, String> MYSQL_MODES =
      Map.of(
          "disabled",
          "disable",
          "preferred",
          "prefer",
          "required",
          "require",
          "trust",
          "require",
          "verify_ca",
          "verify-ca",
          "verify_identity",
          "verify-full");

  private final String driver;
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final Set<String> refused = new LinkedHashSet<>();
  private List<String> schemas = List.of();

  UrlSettings(String driver) {
    this.driver = driver;
  }

  void put(String setting, String value) {
    if (!value.isEmpty()) {
      settings.put(setting, value);
    }
  }

  /** {@code value} is null for a parameter with no equals sign. */
  void carry(String parameter, @Nullable String value) {
    String name = parameter.toLowerCase(Locale.ROOT);
    boolean carried =
        switch (driver) {
          case "postgres" -> postgres(name, value);
          case "mysql", "mariadb" -> value != null && mysql(name, value);
          case "sqlserver" -> rename(SQL_SERVER, name, value);
          default -> false;
        };
    if (!carried) {
      // What is not name=value is likely the end of a password that holds the separator.
      refused.add(
          value != null && parameter.matches("[A-Za-z][\\w.-]*")
              ? Problem.show(parameter)
              : "a part that is not name=value");
    }
  }

  private boolean postgres(String name, @Nullable String value) {
    if (name.equals("ssl")) {
      // As in the driver, 'sslmode' wins wherever it stands.
      settings.putIfAbsent("ssl_mode", "false".equalsIgnoreCase(value) ? "prefer" : "verify-full");
    } else if (name.equals("currentschema") && value != null) {
      schemas =
          Stream.of(value.split(",", -1))
              .map(String::strip)
              .map(
                  schema ->
                      schema.matches("\".+\"")
                          ? schema.substring(1, schema.length() - 1)
                          : Identifiers.fold(schema))
              .toList();
    } else {
      return rename(POSTGRES, name, value);
    }
    return true;
  }

  private boolean mysql(String name, String value) {
    String lower = value.toLowerCase(Locale.ROOT);
    if (name.equals("user") || name.equals("password")) {
      put(name, value);
    } else if (name.equals("sslmode")) {
      put("ssl_mode", MYSQL_MODES.getOrDefault(lower, value));
    } else if (name.equals("usessl")) {
      settings.putIfAbsent(
          "ssl_mode",
          lower.equals("false") ? "disable" : driver.equals("mysql") ? "require" : "verify-full");
    } else if (name.equals("connecttimeout") && value.matches("\\d{1,9}")) {
      put("connect_timeout_seconds", Integer.toString((Integer.parseInt(value) + 999) / 1000));
    } else {
      // The connector always allows it.
      return name.equals("allowpublickeyretrieval") && lower.equals("true");
    }
    return true;
  }

  private boolean rename(Map<String, String> names, String name, @Nullable String value) {
    String setting = names.get(name);
    if (setting == null || value == null) {
      return false;
    }
    put(setting, value);
    return true;
  }

  JdbcUrl ofServer() {
    settings.putIfAbsent("host", "localhost");
    JdbcUrl url = done();
    if (!url.settings().containsKey("database")) {
      throw JdbcUrl.usage(
          "the URL of --from names no database",
          driver.equals("sqlserver") ? "add ;databaseName=NAME" : "add /NAME after the host");
    }
    return url;
  }

  void requireAllCarried() {
    if (!refused.isEmpty()) {
      throw JdbcUrl.usage(
          "the connector has no setting for "
              + String.join(", ", refused)
              + " in the URL of --from",
          "leave that out; if it is the end of a password, write password=${NAME}, with the URL in"
              + " single quotes");
    }
  }

  JdbcUrl done() {
    requireAllCarried();
    Map<String, String> open = new LinkedHashMap<>(settings);
    String password = requireNonNullElse(open.remove("password"), "");
    return new JdbcUrl(driver.equals("mariadb") ? "mysql" : driver, open, password, schemas);
  }
}
