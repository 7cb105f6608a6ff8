package dev.tidemark.connectors.mysql.endtoend;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.cli.StoredServerSuite;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** The sample was made on MariaDB, whose collations MySQL lacks. */
class StoredBinlogTest extends StoredServerSuite {
  @Override
  protected String connector() {
    return "mysql";
  }

  @Override
  protected void createDatabases() {
    assumeTrue(MariaDbServer.isAvailable() && !MariaDbServer.isMySql());
    MariaDbServer server = MariaDbServer.startWithBinlog();
    MariaDb sourceDb = server.newDatabase();
    MariaDb targetDb = server.newDatabase();
    source = sourceDb.sql();
    target = targetDb.sql();
    connect(sourceDb.settings(), targetDb.settings(), targetDb.name());
    serverValues.put("port", Integer.toString(server.port()));
  }

  @Override
  protected String timestampType() {
    return "datetime";
  }

  @Override
  protected String textType() {
    return "varchar(20) COLLATE utf8mb4_general_ci";
  }

  @Override
  protected String tablesQuery() {
    return "SHOW TABLES";
  }

  /** The binlog has every table already. Its file is known by the time of its first event. */
  @Override
  protected void captureTables() throws IOException {
    byte[] file =
        Files.readAllBytes(Path.of(source.value("SELECT @@log_bin_basename") + ".000001"));
    int created = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(4);
    serverValues.put("binlog created", Integer.toUnsignedString(created));
  }

  @Override
  protected String logPosition() {
    return "000001:" + source.value("SHOW BINARY LOGS").split("\\|")[1];
  }
}
