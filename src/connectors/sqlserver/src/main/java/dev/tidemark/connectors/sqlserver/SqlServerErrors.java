package dev.tidemark.connectors.sqlserver;

import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Identifiers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;

/** Interprets SQL Server's error numbers: whether to retry, and which fix to suggest. */
final class SqlServerErrors {
  static final int LOCK_TIMEOUT = 1222;

  /** Deadlocks, lock timeouts, scans that met DDL or moving rows, killed sessions and shutdowns. */
  private static final Set<Integer> INTERRUPTED = Set.of(1205, LOCK_TIMEOUT, 601, 3961, 596, 6005);

  /** Recovery and a replica's change of role; then Azure's failovers, pauses and throttling. */
  private static final Set<Integer> NOT_UP_YET =
      Set.of(
          615, 921, 922, 926, 976, 983, 4221, 10_928, 10_929, 10_936, 40_143, 40_197, 40_501,
          40_540, 40_613, 42_108, 42_109, 49_918, 49_919, 49_920);

  private static final int NO_SUCH_DATABASE = 4060;
  private static final int LOGIN_FAILED = 18_456;
  private static final int NEEDS_READ_INTENT = 978;
  private static final int AZURE_FIREWALL = 40_615;

  private static final int DENIED_ON_OBJECT = 229;
  private static final int DENIED_ON_COLUMN = 230;
  private static final int DENIED_IN_DATABASE = 262;
  private static final int NO_ALTER_ON_OBJECT = 1088;
  private static final int NO_ALTER_ON_SCHEMA = 2760;
  private static final int READ_ONLY = 3906;
  private static final int COLUMN_IN_USE = 5074;
  private static final int FILEGROUP_FULL = 1105;
  private static final int LOG_FULL = 9002;
  private static final int QUOTA_REACHED = 40_544;

  /** Six logins with pauses of 5 to 25 seconds outlast the minute that Azure takes to resume. */
  private static final int LOGINS = 6;

  private static final Duration PAUSE_STEP = Duration.ofSeconds(5);

  private static final Pattern AZURE_HOST =
      Pattern.compile(
          "(?i)\\.database\\.(windows\\.net|chinacloudapi\\.cn|usgovcloudapi\\.net|fabric\\.microsoft\\.com)\\.?$");
  private static final Pattern OBJECT_PERMISSION =
      Pattern.compile(
          "The ([A-Z ]+) permission was denied on the object '(.+)', database '.+', schema"
              + " '(.+)'\\.");
  private static final Pattern DATABASE_PERMISSION = Pattern.compile("([A-Z ]+) permission denied");

  private SqlServerErrors() {}

  static boolean isTransient(SQLException e) {
    return INTERRUPTED.contains(e.getErrorCode())
        || NOT_UP_YET.contains(e.getErrorCode())
        || (String.valueOf(e.getSQLState()).startsWith("08") && !isAboutTls(e));
  }

  /** While Azure moves a database, it reports the database as missing, so that is retried there. */
  static Optional<Duration> pauseAfterLogin(SQLException e, String host, int attempt) {
    boolean mayComeUp =
        NOT_UP_YET.contains(e.getErrorCode())
            || (e.getErrorCode() == NO_SUCH_DATABASE && AZURE_HOST.matcher(host).find());
    return mayComeUp && attempt < LOGINS
        ? Optional.of(PAUSE_STEP.multipliedBy(attempt))
        : Optional.empty();
  }

  static String fixForLogin(SQLException e) {
    return switch (e.getErrorCode()) {
      case NO_SUCH_DATABASE -> "check 'database' and that the login has a user in it, or create it";
      case LOGIN_FAILED -> "check 'user', 'password' and 'authentication'";
      case NEEDS_READ_INTENT ->
          "set 'host' to the primary replica, or to the availability group's listener";
      case AZURE_FIREWALL -> "let this machine's address through the server's firewall";
      default ->
          isAboutTls(e)
              ? "add the server's certificate to Java's trust store, and set"
                  + " 'host_name_in_certificate' if it names another host; or set"
                  + " 'trust_server_certificate: true' or 'encrypt: false' on a network that you"
                  + " trust"
              : "check 'host', 'port' and 'authentication', and that the server is up and takes TCP"
                  + " connections";
    };
  }

  private static boolean isAboutTls(SQLException e) {
    return e.getCause() instanceof SSLHandshakeException
        || String.valueOf(e.getMessage()).contains("not configured to support SSL");
  }

  static Optional<String> fixForStatement(SQLException e, String user) {
    String fix =
        switch (e.getErrorCode()) {
          case DENIED_ON_OBJECT, DENIED_IN_DATABASE ->
              granting(String.valueOf(e.getMessage()), user);
          case DENIED_ON_COLUMN ->
              "list the columns that the user may read under 'columns', or have an administrator"
                  + " grant the user that column";
          case NO_ALTER_ON_OBJECT, NO_ALTER_ON_SCHEMA ->
              "have an administrator grant the user the ALTER permission on the target's schema";
          case READ_ONLY ->
              "set 'host' and 'database' to a database that takes writes, such as the primary"
                  + " replica";
          case COLUMN_IN_USE ->
              "drop the view, index or constraint that depends on the column, run again, and then"
                  + " create it again";
          case FILEGROUP_FULL, LOG_FULL, QUOTA_REACHED ->
              "give the database or its transaction log more space, then run again; nothing was"
                  + " lost";
          default -> null;
        };
    return Optional.ofNullable(fix);
  }

  /** The GRANT statement can be derived only from an English error message. */
  private static String granting(String message, String user) {
    Matcher onObject = OBJECT_PERMISSION.matcher(message);
    Matcher inDatabase = DATABASE_PERMISSION.matcher(message);
    String permission;
    if (onObject.matches()) {
      permission =
          onObject.group(1) + " ON " + new TableName(onObject.group(3), onObject.group(2)).sql();
    } else if (inDatabase.lookingAt()) {
      permission = inDatabase.group(1);
    } else {
      return "have an administrator grant the user that permission";
    }
    return "have an administrator run GRANT " + permission + " TO " + Identifiers.quote(user);
  }
}
