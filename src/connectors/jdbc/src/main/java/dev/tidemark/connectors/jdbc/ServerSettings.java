package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Secret;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.io.IOException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/** The connection options, error messages and clock parsing that database servers share. */
public final class ServerSettings {
  private static final String HOST_SYNTAX =
      "[\\w.-]+|\\[?[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*]?";
  private static final OptionType<String> HOST_TYPE =
      OptionType.scalar(
          "a host name or address", text -> Optional.of(text).filter(t -> t.matches(HOST_SYNTAX)));

  public static final Option<String> HOST = Option.of("host", HOST_TYPE, "The server.").required();
  public static final Option<String> DATABASE =
      Option.of("database", OptionType.NAME, "The database's name.").required();
  public static final Option<String> SSL_MODE =
      Option.of(
              "ssl_mode",
              OptionType.oneOf("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
              "As in libpq.")
          .orElse("prefer");
  public static final Option<Integer> CONNECT_TIMEOUT =
      Option.of("connect_timeout_seconds", OptionType.number(0, 86_400), "0 waits for ever.")
          .orElse(15);

  /** The fix for a certificate that one side does not accept. */
  public static final String TLS_FIX =
      "give the server's CA as 'ssl_root_cert', and use a 'host' that its certificate names; if the"
          + " server asks for a client certificate, check 'ssl_cert' and 'ssl_key'";

  private static final Map<String, String> ZONE_NAMES =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  static {
    ZoneId.getAvailableZoneIds().forEach(name -> ZONE_NAMES.put(name, name));
  }

  private ServerSettings() {}

  public static Option<Integer> port(int usual) {
    return Option.of("port", OptionType.number(1, 65_535), "The server's port.").orElse(usual);
  }

  /** Lists a server's settings, given the three whose defaults and descriptions differ. */
  public static List<Option<?>> options(Option<?> port, Option<?> user, Option<?> commandTimeout) {
    List<Option<?>> all =
        new ArrayList<>(
            List.of(
                HOST,
                port,
                DATABASE,
                user,
                ConnectionSpec.PASSWORD,
                ConnectionSpec.PASSWORD_FILE,
                SSL_MODE,
                CONNECT_TIMEOUT,
                commandTimeout,
                Timeouts.LOCK));
    all.addAll(all.indexOf(SSL_MODE) + 1, TlsFiles.OPTIONS);
    return List.copyOf(all);
  }

  /** Declares {@code command_timeout_seconds}, whose meaning differs between databases. */
  public static Option<Integer> commandTimeout(String help) {
    return Option.of("command_timeout_seconds", OptionType.number(0, 2_000_000), help);
  }

  /** Puts a driver's message on one line, and removes its final period. */
  public static String oneLine(String message) {
    return message.replaceAll("\\s*\\n\\s*", " ").replaceFirst("\\.$", "");
  }

  /** Returns the server's address as {@code host:port}. */
  public static String address(ConnectionSpec spec, Option<Integer> port) {
    String host = spec.options().get(HOST);
    return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host)
        + ":"
        + spec.options().get(port);
  }

  /** Adds the connection's password, if it has one. */
  public static JdbcIO.DataSourceConfiguration withPassword(
      JdbcIO.DataSourceConfiguration configuration, ConnectionSpec spec) {
    Secret password = spec.password();
    return password == null ? configuration : configuration.withPassword(password.reveal());
  }

  /** Explains a failure to connect. */
  public static Problem connectFailure(
      Database database, ConnectionSpec spec, String address, SQLException e, String fix) {
    String reason =
        e.getCause() instanceof IOException network
            ? (network instanceof UnknownHostException ? "unknown host" : Problem.reason(network))
            : database.reason(e);
    return new Problem(
        database.isTransient(e) ? ErrorCode.UNAVAILABLE : ErrorCode.CONNECTION_FAILED,
        "cannot connect to " + Problem.quote(spec.name()) + " at " + address + ": " + reason,
        spec.options().place(),
        fix);
  }

  /**
   * Builds a server's time from one instant in UTC, the same instant in the server's zone, and the
   * name of that zone.
   */
  public static ZonedDateTime clock(String inUtc, String inZone, String zone) {
    LocalDateTime utc = DateTimes.parse(inUtc).orElseThrow().local();
    LocalDateTime local = DateTimes.parse(inZone).orElseThrow().local();
    ZonedDateTime now =
        local.atZone(ZoneOffset.ofTotalSeconds((int) Duration.between(utc, local).toSeconds()));
    // A named zone is better than an offset, because it knows about daylight saving time.
    return Optional.ofNullable(ZONE_NAMES.get(zone))
        .map(ZoneId::of)
        .map(now::withZoneSameInstant)
        .filter(named -> named.toLocalDateTime().equals(local))
        .orElse(now);
  }
}
