package dev.tidemark.spark;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.AzuriteServer;
import dev.tidemark.testing.DownloadedJars;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.Ports;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.S3Server;
import dev.tidemark.testing.SparkLakeEngine;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.LakeMergeScenario;
import dev.tidemark.testing.cli.MeasuredRun;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.cli.Result;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/**
 * The packed jar, behind libraries that a cluster such as Amazon EMR puts first on the class path.
 */
class SparkJarIT extends ProjectFixture {
  private static final Path JAR = Path.of("target/dist/tidemark-spark.jar").toAbsolutePath();

  private Result runBehind(String classPath, String... arguments) throws Exception {
    return MeasuredRun.of(
            folder,
            Map.of("CLASSPATH", classPath + File.pathSeparator + JAR),
            Stream.concat(SparkLakeEngine.OPENED_PACKAGES.stream(), Stream.of(Main.class.getName()))
                .toList(),
            arguments)
        .result();
  }

  @Test
  void noClassOfADriverACloudOrATableFormatIsUnderItsOwnName() throws IOException {
    try (ZipFile jar = new ZipFile(JAR.toFile())) {
      assertThat(
          jar.stream()
              .map(ZipEntry::getName)
              .filter(
                  name ->
                      name.matches(
                          "(software/amazon|org/(mariadb|postgresql)|com/microsoft/sqlserver|com/azure|io/delta|org/apache/(iceberg|avro|parquet)|org/roaringbitmap)/.*\\.class"))
              .toList(),
          is(empty()));
    }
  }

  @Test
  void itLoadsFromMariaDbIntoS3BehindAnOldDriver() throws Exception {
    assumeTrue(MariaDbServer.isAvailable());
    MariaDb db = MariaDbServer.shared().newDatabase();
    db.sql()
        .execute("CREATE TABLE t (id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'a')");
    String bucket = S3Server.shared().newBucket();
    write("project.yml", "name: emr");
    write(
        "connections.yml",
        "db: {" + db.settings() + "}\ns3: {" + S3Server.shared().settings(bucket) + "}");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('s3', 't', strategy: 'replace') }} SELECT id, upper(v) AS v FROM {{"
            + " source('db', 't') }}");

    runBehind(
            DownloadedJars.oldMariaDbDriver()
                + File.pathSeparator
                + JAR.resolveSibling("engine").resolve("*"),
            "run")
        .succeeds();

    assertThat(
        Sql.duckdb().rows("FROM '" + S3Server.shared().folderOf(bucket) + "/t/*.parquet'"),
        contains("1|A"));
  }

  @Test
  @Tag("slow")
  void itMergesIntoLakeTablesBehindSparksOwnIcebergAndDelta() throws Exception {
    LakeMergeScenario lakes = new LakeMergeScenario(folder);
    runBehind(SparkLakeEngine.classPath(), "run").succeeds();
    lakes.changeSource();

    lakes.assertMerged(runBehind(SparkLakeEngine.classPath(), "run"));
  }

  /**
   * Ten commits make a checkpoint, which Delta Kernel writes and reads through Parquet and Hadoop.
   */
  @Test
  @EnabledIf(AzuriteServer.AVAILABLE)
  @Tag("slow")
  void itKeepsADeltaTableWithACheckpointInAzure() throws Exception {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t SELECT generate_series(1, 12)");
    AzuriteServer azure = AzuriteServer.shared();
    String container = azure.newContainer();
    write("project.yml", "name: azure");
    write(
        "connections.yml",
        "db: {"
            + db.settings()
            + ", entities: {t: {read: {sync: {mode: incremental, cursor: id, initial: 0,"
            + " max_window: '1'}}}}}\n"
            + "store: {"
            + azure.settings(container)
            + "}\nlake: {connector: delta, storage: store, root: lake}");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('lake', 't', strategy: 'merge') }} FROM {{ source('db', 't') }}");
    runBehind(SparkLakeEngine.classPath(), "run", "--until-caught-up").succeeds();
    write("pipelines/t.sql", "INSERT INTO {{ sink('db', 'back') }} FROM {{ source('lake', 't') }}");

    runBehind(SparkLakeEngine.classPath(), "run").succeeds();

    assertThat(azure.keys(container), hasItem(endsWith(".checkpoint.parquet")));
    assertThat(db.sql().rows("TABLE back ORDER BY id"), is(db.sql().rows("TABLE t ORDER BY id")));
  }

  /** The client makes its AuthManager before it connects, so this needs no catalog. */
  @Test
  @Tag("slow")
  void aPropertyNamesAClassOfIcebergByItsUsualName() throws Exception {
    write("project.yml", "name: rest");
    write(
        "connections.yml",
        "out: {connector: localfiles, root: out}\n"
            + "ice: {connector: iceberg, catalog: rest, uri: 'http://127.0.0.1:"
            + Ports.free()
            + "', retry: {base_delay: 1ms}, properties: {rest.auth.type:"
            + " org.apache.iceberg.rest.auth.NoopAuthManager}}");
    write(
        "pipelines/t.sql",
        "INSERT INTO {{ sink('out', 't', strategy: 'replace') }} FROM {{ source('ice', 'db.t') }}");

    runBehind(SparkLakeEngine.classPath(), "run").fails(1, "Connection refused");
  }

  @Test
  void aDriverWithoutSparksJavaOptionsIsToldWhichToAdd() throws Exception {
    write("connections.yml", "out: {connector: localfiles, root: out}");
    write("pipelines/t.sql", "INSERT INTO {{ sink('out', 't') }} SELECT 1 AS id");
    String classPath = JAR.resolveSibling("engine").resolve("*") + File.pathSeparator + JAR;

    MeasuredRun.of(folder, Map.of("CLASSPATH", classPath), List.of(Main.class.getName()), "run")
        .result()
        .fails(2, "--driver-java-options '--add-opens=java.base/java.lang=ALL-UNNAMED ");
  }
}
