package dev.tidemark.connectors.sqlserver;

import dev.tidemark.connectors.jdbc.JdbcSession;

/** The kinds of server that speak T-SQL, as far as they differ for Tidemark. */
enum ServerEdition {
  /** SQL Server Standard, Enterprise or Developer, whose capture job needs SQL Server Agent. */
  INSTALLED,
  /** SQL Server Express, which has no change data capture. */
  EXPRESS,
  /** Azure SQL Database or Managed Instance, which runs the capture job by itself. */
  MANAGED,
  /** Fabric Warehouse or a serverless Synapse pool, which cannot store nvarchar. */
  WAREHOUSE;

  static ServerEdition of(JdbcSession session) {
    return switch ((int) session.number("SELECT CAST(SERVERPROPERTY('EngineEdition') AS int)")) {
      case 2, 3 -> INSTALLED;
      case 4 -> EXPRESS;
      case 11 -> WAREHOUSE;
      default -> MANAGED;
    };
  }
}
