package dev.tidemark.testing;

/** One database of a {@link MariaDbServer}. */
public record MariaDb(int port, String name) {
  /** Sessions are in UTC and utf8mb4. A call may hold several statements. */
  public Sql sql() {
    return new Sql(
        "jdbc:mariadb://127.0.0.1:"
            + port
            + "/"
            + name
            + "?user="
            + MariaDbServer.USER
            + "&password="
            + PostgresServer.PASSWORD
            + "&allowPublicKeyRetrieval=true&allowMultiQueries=true",
        "SET NAMES utf8mb4, time_zone = '+00:00'");
  }

  /** Its settings for {@code connections.yml}, to go between braces. */
  public String settings() {
    return "connector: mysql, host: 127.0.0.1, port: "
        + port
        + ", database: "
        + name
        + ", user: "
        + MariaDbServer.USER
        + ", password: "
        + PostgresServer.PASSWORD;
  }
}
