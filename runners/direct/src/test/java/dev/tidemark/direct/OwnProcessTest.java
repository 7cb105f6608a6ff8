package dev.tidemark.direct;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.hash.Hashing;
import dev.tidemark.testing.DownloadedJars;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.cli.MeasuredRun;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.cli.Result;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What depends on the JVM that the main class runs in, or on that JVM's environment. */
class OwnProcessTest extends ProjectFixture {
  /** Calls the main class as a cluster's master does, and has work to do afterwards. */
  static final class HostProgram {
    public static void main(String[] arguments) {
      Main.main(new String[] {"--version"});
      try {
        Main.main(arguments);
      } catch (RuntimeException e) {
        System.out.println("The host was told: " + e.getMessage());
      }
      System.out.println("The host lives.");
    }
  }

  private Result java(Map<String, String> environment, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    return MeasuredRun.of(folder, environment, List.of(main.getName()), arguments).result();
  }

  @Test
  void aJvmThatAnotherProgramStartedIsNeverEnded() throws Exception {
    java(Map.of(), HostProgram.class, "rum")
        .succeeds()
        .prints("tidemark ", "exit code 2", "unknown verb 'rum'", "The host lives.");
  }

  @Test
  void aJvmThatWasStartedForOneCommandEndsWithItsExitCode() throws Exception {
    java(Map.of(), Main.class, "rum").fails(2, "unknown verb 'rum'");
  }

  @Test
  void debugOutputSpellsOutTheEscapesInAValue() throws Exception {
    write("project.yml", "name: escapes");
    write("connections.yml", "lake: {connector: localfiles, root: lake}");
    write("lake/t.csv", "v\n\u001b[2Jwiped\n");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('lake', 'u', strategy: 'replace') }} SELECT v::int AS n FROM {{"
            + " source('lake', 't', format: 'csv') }}");

    Result failed = java(Map.of(), Main.class, "run", "--debug").warns("wiped", "\tat ");

    assertThat(failed.out() + failed.err(), not(containsString("\u001b")));
  }

  /** That driver ignores the property by which later ones are told to insist on TLS. */
  @Test
  void anOldMariaDbDriverOnTheClassPathDoesNotConnectInPlainText() throws Exception {
    assumeTrue(MariaDbServer.isAvailable() && !MariaDbServer.isMySql());
    MariaDb db = MariaDbServer.shared().newDatabase();
    db.sql().execute("CREATE TABLE t (id int PRIMARY KEY)");
    write("project.yml", "name: plain");
    write(
        "connections.yml",
        "lake: {connector: localfiles, root: lake}\ndb: {"
            + db.settings()
            + ", ssl_mode: verify-full, retry: {max_attempts: 1}}");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('lake', 't', strategy: 'replace') }} FROM {{ source('db', 't') }}");
    String classPath =
        DownloadedJars.oldMariaDbDriver()
            + File.pathSeparator
            + System.getProperty("java.class.path");

    java(Map.of("CLASSPATH", classPath), Main.class, "run").fails(1, "cannot connect", "ssl_mode");
  }

  /** No sign-in service can run here, so a port on loopback only notes what is asked of it. */
  @Test
  void anAwsSsoProfileAsksForTheKeysOfItsRole() throws Exception {
    CompletableFuture<String> request;
    Result failed;
    try (ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      request = CompletableFuture.supplyAsync(() -> firstLineThenClose(port));
      String address = "http://127.0.0.1:" + port.getLocalPort();
      writeSsoProfile(address);
      write(
          "connections.yml",
          "s3: {connector: s3, root: bucket, retry: {max_attempts: 1}, endpoint: '"
              + address
              + "'}");
      write("project.yml", "name: sso");
      write(
          "pipelines/p.sql",
          "INSERT INTO {{ sink('s3', 'u', strategy: 'replace') }} FROM {{ source('s3', 't') }}");
      failed =
          java(
              Map.of(
                  "HOME",
                  folder.resolve("home").toString(),
                  "AWS_PROFILE",
                  "work",
                  "AWS_ENDPOINT_URL_SSO",
                  address,
                  "AWS_ENDPOINT_URL_SSO_OIDC",
                  address),
              Main.class,
              "run");
    }

    failed.fails(1, "aws sso login");
    assertThat(
        request.join(),
        allOf(startsWith("GET /federation/credentials?"), containsString("role_name=loader")));
  }

  private static String firstLineThenClose(ServerSocket port) {
    try (port;
        Socket client = port.accept()) {
      return new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8)).readLine();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes what 'aws sso login' leaves. The cache is named by a SHA-1 of the session's name. */
  @SuppressWarnings("deprecation")
  private void writeSsoProfile(String address) {
    write(
        "home/.aws/config",
        """
        [profile work]
        sso_session = acme
        sso_account_id = 1
        sso_role_name = loader
        [sso-session acme]
        sso_region = us-east-1
        sso_start_url = ADDRESS
        """
            .replace("ADDRESS", address));
    write(
        "home/.aws/sso/cache/" + Hashing.sha1().hashString("acme", UTF_8) + ".json",
        "{\"accessToken\": \"token\", \"expiresAt\": \"2100-01-01T00:00:00Z\"}");
  }
}
