package dev.tidemark.spark;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.testing.DownloadedJars;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.S3Server;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.MeasuredRun;
import dev.tidemark.testing.cli.ProjectFixture;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The packed jar, behind libraries that a cluster such as Amazon EMR puts first on the class path.
 */
@Tag("slow")
class SparkJarIT extends ProjectFixture {
  private static final Path JAR = Path.of("target/dist/tidemark-spark.jar").toAbsolutePath();

  @Test
  void noDriverOrAwsClassIsUnderItsOwnName() throws IOException {
    try (ZipFile jar = new ZipFile(JAR.toFile())) {
      assertThat(
          jar.stream()
              .map(ZipEntry::getName)
              .filter(
                  name ->
                      name.matches(
                          "(software/amazon|org/(mariadb|postgresql)|com/microsoft/sqlserver)/.*\\.class"))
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
    String classPath =
        String.join(
            File.pathSeparator,
            DownloadedJars.oldMariaDbDriver().toString(),
            JAR.resolveSibling("engine").resolve("*").toString(),
            JAR.toString());

    MeasuredRun.of(
            folder,
            Map.of("CLASSPATH", classPath),
            List.of(
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
                Main.class.getName()),
            "run")
        .result()
        .succeeds();

    assertThat(
        Sql.duckdb().rows("FROM '" + S3Server.shared().folderOf(bucket) + "/t/*.parquet'"),
        contains("1|A"));
  }
}
