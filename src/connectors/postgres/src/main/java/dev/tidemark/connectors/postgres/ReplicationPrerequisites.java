package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.PostgresSessionInspector;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds what a server and a role lack for logical replication. The fixes suit the hosting service.
 */
final class ReplicationPrerequisites {
  private static final int FIRST_VERSION = 140_000;
  private static final String NOT_PERMITTED = "42501";

  private static final String SERVER =
      """
      SELECT current_setting('server_version_num'), current_setting('wal_level'), pg_is_in_recovery()::text,
        quote_ident(current_user),
        (SELECT bool_or(rolname = current_user AND (rolsuper OR rolreplication)
          OR rolname = 'rds_replication' AND pg_has_role(oid, 'member')) FROM pg_roles)::text,
        current_setting('max_wal_senders'),
        current_setting('max_replication_slots')::int - (SELECT count(*) FROM pg_replication_slots),
        (SELECT min(rolname::text) FROM pg_roles
          WHERE rolname IN ('rds_replication', 'rds_superuser', 'cloudsqlsuperuser', 'alloydbsuperuser', 'azure_pg_admin')),
        current_setting('allow_alter_system', true)\
      """;

  private final JdbcSession session;
  private final List<String> server;

  /** A role that identifies a managed service, or empty. Such services forbid ALTER SYSTEM. */
  private final String serviceRole;

  ReplicationPrerequisites(JdbcSession session) {
    this.session = session;
    server = session.rows(SERVER).get(0);
    serviceRole = server.get(7);
  }

  int version() {
    return Integer.parseInt(server.get(0));
  }

  List<Prerequisite> missing(PostgresSlot slot) {
    List<Prerequisite> missing = new ArrayList<>();
    if (version() < FIRST_VERSION) {
      missing.add(
          Prerequisite.manual(
              "the server is older than PostgreSQL 14", "upgrade it, or read with a cursor"));
    }
    if (!server.get(1).equals("logical")) {
      missing.add(Prerequisite.manual("wal_level is " + server.get(1), setting(logicalSetting())));
    }
    if (server.get(2).equals("true")) {
      missing.add(Prerequisite.manual("the server is a standby", "connect to the primary"));
    }
    if (!server.get(4).equals("true")) {
      String role = server.get(3);
      String grant =
          isRds() ? "GRANT rds_replication TO " + role : "ALTER ROLE " + role + " REPLICATION";
      missing.add(Prerequisite.ofSql("the role " + role + " may not replicate", grant));
    }
    if (server.get(5).equals("0")) {
      missing.add(Prerequisite.manual("max_wal_senders is 0", setting("max_wal_senders = 10")));
    }
    Optional<Boolean> isUsable = slot.isUsable();
    if (isUsable.isEmpty() && Integer.parseInt(server.get(6)) < 1) {
      missing.add(
          Prerequisite.manual(
              "no replication slot is free",
              "drop one that is not in use, or raise max_replication_slots and restart the"
                  + " server"));
    } else if (!isUsable.orElse(true)) {
      missing.add(
          Prerequisite.manual(
              "the slot " + Problem.quote(slot.name()) + " is not a pgoutput slot of this database",
              "name another in 'sync.slot'"));
    }
    return missing;
  }

  private boolean isRds() {
    return serviceRole.startsWith("rds_");
  }

  private String logicalSetting() {
    return switch (serviceRole) {
      case "cloudsqlsuperuser" -> "cloudsql.logical_decoding = on";
      case "alloydbsuperuser" -> "alloydb.logical_decoding = on";
      default -> isRds() ? "rds.logical_replication = 1" : "wal_level = logical";
    };
  }

  private String setting(String assignment) {
    String how;
    if (isRds()) {
      how = "set " + assignment + " in the parameter group (the cluster's, on Aurora)";
    } else if (!serviceRole.isEmpty() || server.get(8).equals("off")) {
      how = "set " + assignment + " in the server's configuration";
    } else {
      how = "run ALTER SYSTEM SET " + assignment;
    }
    return how + ", and restart the server";
  }

  /** Tests a replication connection. A pooler may reject it or ignore its replication mode. */
  List<Prerequisite> tryConnection(JdbcSession replication) {
    try {
      replication.rows("IDENTIFY_SYSTEM");
      return List.of();
    } catch (TidemarkException e) {
      if (e.problem().code() == ErrorCode.UNAVAILABLE) {
        throw e;
      }
      // The missing privilege is reported as a separate prerequisite.
      if (PostgresSlot.hasState(e, NOT_PERMITTED)) {
        return List.of();
      }
      String what =
          PostgresSessionInspector.isPooled(session)
              ? "the connection goes through a pooler, which does not pass a replication connection"
                  + " on"
              : "a replication connection does not reach the server, as behind some poolers and"
                  + " proxies";
      String fix = "set 'host' and 'port' to those of the PostgreSQL server itself";
      return List.of(Prerequisite.manual(what + " (" + e.problem().what() + ")", fix));
    } finally {
      replication.drop();
    }
  }
}
