package dev.tidemark.direct;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.cli.MeasuredRun;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A program that uses only PostgreSQL needs none of the other connectors' libraries. */
class ClassPathTest extends PostgresMirrorFixture {
  private static final String OTHERS =
      ".*(hadoop-client|hadoop-common|io-parquet|awssdk|azure|mssql|mariadb|google-cloud|firestore|connectors?[-/](files|s3|gcs|mysql|sqlserver|embedded)).*";

  /** SQL over a whole slice stages its rows as Parquet, whose classes name Hadoop's. */
  @Test
  void sqlOverAWholeSliceRunsWithoutHadoop() throws Exception {
    write("connections.yml", "src: {" + sourceSettings() + "}\ndst: {" + targetSettings() + "}");
    write(
        PIPELINE,
        "INSERT INTO {{ sink('dst', 'copy', strategy: 'replace') }} SELECT count(*) AS id, v FROM"
            + " {{ source('src', 't') }} GROUP BY v");
    fill(3, "NULL");
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !entry.matches(OTHERS))
            .collect(joining(File.pathSeparator));

    MeasuredRun.of(folder, Map.of("CLASSPATH", classPath), List.of(Main.class.getName()), "run")
        .result()
        .succeeds();

    assertThat(copy(), is("3a"));
  }
}
