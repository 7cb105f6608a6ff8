package dev.tidemark.connectors.endtoend;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Servers that have a certificate from a private CA, and that ask for one from the client. */
class ClientCertificateTest extends ProjectFixture {
  @TempDir static Path keys;

  @BeforeAll
  static void makeCertificates() throws Exception {
    assumeTrue(Files.isExecutable(Path.of("/usr/bin/openssl")), "OpenSSL is not installed");
    for (String authority : List.of("ca", "other")) {
      openssl(
          "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=NAME -keyout NAME.key -out NAME.crt"
              .replace("NAME", authority));
    }
    String signed =
        "req -x509 -newkey rsa:2048 -nodes -days 2 -CA ca.crt -CAkey ca.key -addext"
            + " basicConstraints=CA:FALSE ";
    openssl(
        signed
            + "-subj /CN=server -addext subjectAltName=IP:127.0.0.1 -keyout server.key -out"
            + " server.crt");
    openssl(signed + "-subj /CN=" + PostgresServer.USER + " -keyout client.key -out client.crt");
    // MySQL writes the keys that it makes in this older form.
    openssl("rsa -in client.key -traditional -out pkcs1.key");
    openssl("pkey -in client.key -aes128 -passout pass:word -out locked.key");
    Files.setPosixFilePermissions(keys, PosixFilePermissions.fromString("rwxr-xr-x"));
    if (System.getProperty("user.name").equals("root")) {
      Files.setOwner(
          keys.resolve("server.key"),
          keys.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    }
  }

  private static void openssl(String arguments) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(("openssl " + arguments).split(" "))
            .directory(keys.toFile())
            .redirectErrorStream(true)
            .start();
    assertThat(
        new String(process.getInputStream().readAllBytes(), UTF_8), process.waitFor(), is(0));
  }

  private void connect(String settings, String authority, String key) {
    String client =
        key.isEmpty()
            ? ""
            : ", ssl_cert: " + keys.resolve("client.crt") + ", ssl_key: " + keys.resolve(key);
    write(
        "connections.yml",
        "copy: {connector: sqlite, path: copy.db}\napp: {"
            + settings
            + ", retry: {max_attempts: 1}, ssl_mode: verify-full, ssl_root_cert: "
            + keys.resolve(authority)
            + client
            + "}");
  }

  /**
   * {@code change} runs a statement in a session that was opened before certificates were needed.
   */
  private void assertOnlyTheRightFilesWork(String settings, Consumer<String> change) {
    write("mirrors.yml", "shop: {from: app, to: copy, read: {sync: {mode: cdc}}}");
    connect(settings, "ca.crt", "client.key");
    tidemark("cdc", "setup").succeeds();
    run();
    change.accept("INSERT INTO t VALUES (2)");
    connect(settings, "ca.crt", "pkcs1.key");
    run();
    assertThat(
        Sql.sqlite(folder.resolve("copy.db")).rows("SELECT id FROM t ORDER BY 1"),
        contains("1", "2"));

    connect(settings, "other.crt", "client.key");
    tidemark("run").fails(1, "TM200", "ssl_root_cert");
    connect(settings.replace("127.0.0.1", "localhost"), "ca.crt", "client.key");
    tidemark("run").fails(1, "a 'host' that its certificate names");
    connect(settings, "ca.crt", "");
    tidemark("run").fails(1, "'ssl_cert' and 'ssl_key'");
    connect(settings, "ca.crt", "locked.key");
    tidemark("run").fails(1, "locked.key has no private key in PEM without a passphrase");
    connect(settings, "absent.crt", "client.key");
    tidemark("run").fails(1, "absent.crt does not exist");
  }

  @Test
  @Tag("postgres")
  void postgresqlAndItsReplicationConnection() throws IOException {
    Path rules = Files.writeString(keys.resolve("hba.conf"), "host all all 127.0.0.1/32 md5\n");
    PostgresServer server =
        PostgresServer.start(
            "ssl = on\nssl_ca_file = 'KEYS/ca.crt'\nssl_cert_file = 'KEYS/server.crt'\nssl_key_file = 'KEYS/server.key'\nhba_file = 'KEYS/hba.conf'\n"
                .replace("KEYS", keys.toString()));
    PostgresDb db = server.newDatabase();
    try (Sql.Held session = db.sql().hold()) {
      Files.writeString(rules, "hostssl all all 127.0.0.1/32 cert\n");
      session.execute(
          "CREATE TABLE t (id int PRIMARY KEY)",
          "INSERT INTO t VALUES (1)",
          "SELECT pg_reload_conf()");
      assertOnlyTheRightFilesWork(db.settings(), session::execute);
    } finally {
      server.stop("immediate");
    }
  }

  @Test
  @Tag("mysql")
  void mysqlAndItsBinlogConnection() {
    assumeTrue(MariaDbServer.isAvailable());
    try (MariaDbServer server =
        MariaDbServer.startWithBinlog(
            "--ssl-ca=" + keys.resolve("ca.crt"),
            "--ssl-cert=" + keys.resolve("server.crt"),
            "--ssl-key=" + keys.resolve("server.key"))) {
      MariaDb db = server.newDatabase();
      try (Sql.Held session = db.sql().hold()) {
        session.execute(
            "CREATE TABLE t (id int PRIMARY KEY)",
            "INSERT INTO t VALUES (1)",
            "ALTER USER CURRENT_USER() REQUIRE X509");
        assertOnlyTheRightFilesWork(db.settings(), session::execute);
      }
    }
  }
}
