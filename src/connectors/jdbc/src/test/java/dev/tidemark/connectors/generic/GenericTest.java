package dev.tidemark.connectors.generic;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.testing.FreezingProxy;
import dev.tidemark.testing.Ports;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.TableContract;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The {@code jdbc} connector, on H2 from a jar of its own. */
class GenericTest extends TableContract {
  private static final String JAR =
      org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().getPath();
  private static final AtomicInteger DATABASES = new AtomicInteger();
  private static final int PORT = Ports.free();
  private static org.h2.tools.Server server;

  private String url = newDatabase(";DATABASE_TO_LOWER=TRUE");

  @BeforeAll
  static void start() throws SQLException {
    System.setProperty("h2.bindAddress", "127.0.0.1");
    server =
        org.h2.tools.Server.createTcpServer("-tcpPort", Integer.toString(PORT), "-ifNotExists")
            .start();
  }

  @AfterAll
  static void stop() {
    server.stop();
  }

  private static String newDatabase(String settings) {
    return "jdbc:h2:tcp://127.0.0.1:"
        + PORT
        + "/mem:g"
        + DATABASES.incrementAndGet()
        + ";DB_CLOSE_DELAY=-1"
        + settings;
  }

  private void use(String settings) {
    url = newDatabase(settings);
    open();
  }

  @Override
  protected String connection() {
    return "connector: jdbc, url: '" + url + "', user: sa, password: pw, driver_jar: '" + JAR + "'";
  }

  @Override
  protected Sql sql() {
    return new Sql(url + ";USER=sa;PASSWORD=pw", "SET TIME ZONE 'UTC'");
  }

  @Override
  protected boolean hasCalendarLimits() {
    return true;
  }

  private String failure(Runnable work) {
    return assertThrows(TidemarkException.class, work::run).getMessage();
  }

  @Test
  void aNameThatTheDatabaseKeepsInCapitalsIsFound() {
    use("");
    sql().execute("CREATE TABLE t (c0 int PRIMARY KEY, c1 varchar(5))");
    SinkLoad.Merge merge = new SinkLoad.Merge(List.of("c0"), List.of(), false, false);
    commit(merge, false, "1|a");
    commit(merge, false, "1|b", "2|c");
    assertThat(sql().rows("SELECT * FROM t ORDER BY c0"), contains("1|b", "2|c"));
    assertThat(contents(", partitions: 2"), contains("1|b", "2|c"));
  }

  @Test
  void whatStandardSqlLacksIsReadAsListsOrText() {
    sql()
        .execute(
            "CREATE TABLE t (a int ARRAY, i interval day, j json, d decfloat, e enum('x'), z time"
                + " with time zone)",
            "INSERT INTO t VALUES (ARRAY[1, NULL], INTERVAL '2' DAY, JSON"
                + " '{\"n\":1234567890123456789012345}', 1e40, 'x', '10:00:00+02')");
    assertThat(
        contents(""),
        contains(
            "[1,null]|INTERVAL '2' DAY|{\"n\":1234567890123456789012345}|1"
                + "0".repeat(40)
                + "|x|10:00:00+02"));
  }

  @Test
  void nanosecondsAreRefusedAndNotCut() {
    sql()
        .execute(
            "CREATE TABLE t (v timestamp(9))",
            "INSERT INTO t VALUES ('2024-01-01 00:00:00.000000001')");
    assertThat(failure(() -> contents("")), containsString("column 'v' holds"));
  }

  @Test
  void anEmptyStringIsRefusedWhereItWouldBecomeNull() {
    use(";MODE=Oracle");
    assertThat(
        failure(() -> commitTo(sink, SampleBatches.schema(List.of("varchar", "int")), null, "|1")),
        containsString("would store as NULL"));
  }

  @Test
  void aKeyWhoseCaseIsIgnoredIsRefused() {
    sql().execute("CREATE TABLE t (c0 varchar_ignorecase(5))");
    assertThat(
        failure(
            () ->
                commitTo(
                    sink,
                    SampleBatches.schema(List.of("varchar")),
                    new SinkLoad.Merge(List.of("c0"), List.of(), false, false),
                    "a")),
        containsString("ignores letter case"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "url: 'jdbc:none:x'|starts with jdbc:none",
        "url: 'jdbc:h2:mem:', driver_jar: no.jar|no.jar does not exist",
        "url: 'jdbc:h2:mem:;PASSWORD=hush'|holds a password",
        "url: 'jdbc:x://me:hush@127.0.0.1/d'|holds a password",
        "url: 'jdbc:oracle:thin:me/hush@127.0.0.1:1'|holds a password",
        "url: 'jdbc:x://127.0.0.1/d?apiKey=hush'|holds a password",
        "url: 'jdbc:h2:tcp://127.0.0.1:1/d;TOKEN=${TIDEMARK_TEST_PASSWORD}'|at"
            + " jdbc:h2:tcp://127.0.0.1:1/d:",
        "url: h2|a JDBC URL"
      })
  void aBadConnectionIsExplainedWithoutItsPassword(String settings, String message) {
    assertThat(
        failure(
            () ->
                new ConnectorUnderTest(folder, "connector: jdbc, " + settings)
                    .source("")
                    .describe()),
        allOf(
            containsString(message),
            not(containsString("hush")),
            not(containsString(PostgresServer.PASSWORD))));
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aDriverThatCannotAbortStillGivesUpOnASilentServer() throws IOException {
    commit(null, false, "1|a");
    try (FreezingProxy proxy = new FreezingProxy(PORT)) {
      String proxied = connection().replace(":" + PORT + "/", ":" + proxy.port() + "/");
      try (Source source =
          new ConnectorUnderTest(folder, proxied + ", command_timeout_seconds: 1").source("")) {
        ScanRequest all = new ScanRequest(source.describe().columns(), null);
        proxy.freezeAllAt("");
        assertThat(failure(() -> ConnectorUnderTest.read(source, all)), containsString("TM215"));
      }
    }
  }

  @Test
  void anotherDatabaseWorksThroughItsDriverToo() {
    PostgresDb db = PostgresServer.shared().newDatabase();
    specs =
        new ConnectorUnderTest(
            folder,
            "connector: jdbc, url: 'jdbc:postgresql://127.0.0.1:"
                + db.port()
                + "/"
                + db.name()
                + "', user: postgres, password: "
                + PostgresServer.PASSWORD);
    sink = specs.sink("");
    randomAndExtremeValuesComeBackEqual(2);

    // This driver lists no parameters for any type.
    db.sql().execute("DROP TABLE t", "CREATE TABLE t (c0 numeric(10,2))");
    assertThat(
        failure(
            () -> commitTo(sink, SampleBatches.schema(List.of("decimal(10,3)")), null, "1.005")),
        containsString("column 'c0' holds '1.005'"));
  }
}
