package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.JdbcSession;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Detects Amazon RDS and Aurora, which forbid SET GLOBAL and have their own binlog retention. */
record AmazonRds(JdbcSession session) {
  static final String KEEP_A_WEEK =
      "CALL mysql.rds_set_configuration('binlog retention hours', 168)";

  private static final String RETENTION = "binlog retention hours";

  /** There is no such procedure or table, or the account may not use it. */
  private static final Set<Integer> UNAVAILABLE = Set.of(1305, 1146, 1044, 1142, 1227, 1370);

  boolean isInUse() {
    Map<String, String> settings =
        session.pairs("SHOW GLOBAL VARIABLES WHERE Variable_name IN ('basedir', 'aurora_version')");
    return settings.containsKey("aurora_version")
        || settings.getOrDefault("basedir", "").startsWith("/rdsdbbin/")
        || retention().isPresent();
  }

  /** The binlog retention, which is zero for NULL. Empty if not on RDS, or if it is hidden. */
  Optional<Duration> retention() {
    return Stream.of(
            "SELECT name, value FROM mysql.rds_configuration",
            "CALL mysql.rds_show_configuration()")
        .flatMap(query -> OptionalQueries.unless(UNAVAILABLE, () -> session.pairs(query)).stream())
        .findFirst()
        .map(settings -> settings.getOrDefault(RETENTION, ""))
        .map(hours -> Duration.ofHours(hours.matches("\\d{1,9}") ? Long.parseLong(hours) : 0));
  }
}
