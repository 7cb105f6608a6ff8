package dev.tidemark.testing.sqlserver;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The server that tests use. */
public final class SqlServer {
  /**
   * Names a live server as {@code user:password@host:port}. The user must be able to create
   * databases.
   */
  public static final String LIVE = "TIDEMARK_TEST_SQLSERVER";

  private static @Nullable SqlServer shared;

  private final SqlServerDb master;
  private final String prefix = "tidemark_test_" + ProcessHandle.current().pid() + "_";
  private final List<String> databases = new ArrayList<>();

  private SqlServer(SqlServerDb master) {
    this.master = master;
  }

  /** One server for all the tests of a JVM. */
  public static synchronized SqlServer shared() {
    if (shared == null) {
      String live = System.getenv(LIVE);
      shared =
          live == null
              ? new SqlServer(
                  new SqlServerDb(
                      "127.0.0.1",
                      StandIn.start().port(),
                      "master",
                      StandIn.USER,
                      StandIn.PASSWORD,
                      false))
              : live(live);
    }
    return shared;
  }

  private static SqlServer live(String address) {
    Matcher parts = Pattern.compile("([^:]+):(.*)@([^@]+):(\\d+)").matcher(address);
    if (!parts.matches()) {
      throw new IllegalArgumentException(LIVE + " must be user:password@host:port");
    }
    SqlServer server =
        new SqlServer(
            new SqlServerDb(
                parts.group(3),
                Integer.parseInt(parts.group(4)),
                "master",
                parts.group(1),
                parts.group(2),
                true));
    Runtime.getRuntime().addShutdownHook(new Thread(server::dropDatabases));
    return server;
  }

  public int port() {
    return master.port();
  }

  /** An empty database that ignores letter case, and whose readers do not wait for writers. */
  public synchronized SqlServerDb newDatabase() {
    String name = prefix + (databases.size() + 1);
    master
        .sql()
        .execute(
            "CREATE DATABASE " + name + " COLLATE " + SqlType.DEFAULT_COLLATION,
            "ALTER DATABASE " + name + " SET READ_COMMITTED_SNAPSHOT ON");
    databases.add(name);
    return new SqlServerDb(
        master.host(), master.port(), name, master.user(), master.password(), master.live());
  }

  private synchronized void dropDatabases() {
    databases.forEach(name -> master.sql().execute("DROP DATABASE " + name));
  }
}
