package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Times the two {@link BeamPipelines} on an embedded Flink, with the same options. */
record BeamLoad(Orders orders, int rounds) {
  private static final String DIGEST =
      "SELECT count(*), sum(hash(order_id, customer_id, amount, discount, status, email, note,"
          + " paid, order_date, updated_at)) FROM ";

  void run() throws IOException, InterruptedException {
    Rig rig = orders.rig();
    // An entity has one owner, so the project's own pipeline must go while the programs run.
    Path pipeline = rig.project().resolve("pipelines/orders.sql");
    String sql = Folders.read(pipeline);
    Folders.delete(pipeline);
    Folders.write(
        rig.project().resolve("flink/config.yaml"),
        """
        jobmanager.bind-host: 127.0.0.1
        taskmanager.bind-host: 127.0.0.1
        rest.bind-address: 127.0.0.1
        """);
    List<Double> tidemark = new ArrayList<>();
    List<Double> beam = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      tidemark.add(time("tidemark"));
      String written = Sql.duckdb().value(DIGEST + rig.lake());
      beam.add(time("beam"));
      Rig.require(
          written.startsWith(orders.rows() + "|")
              && written.equals(Sql.duckdb().value(DIGEST + rig.lake())),
          "the two pipelines wrote different rows");
      Rig.say(
          "round %d: TidemarkIO %.2f s, JdbcIO and ParquetIO %.2f s",
          round + 1, tidemark.get(round), beam.get(round));
    }
    Rig.say(
        "median: TidemarkIO %.2f s, JdbcIO and ParquetIO %.2f s, ratio %.2f",
        Rig.median(tidemark), Rig.median(beam), Rig.median(tidemark) / Rig.median(beam));
    Folders.write(pipeline, sql);
  }

  private double time(String form) throws IOException, InterruptedException {
    Rig rig = orders.rig();
    orders.startOver("");
    String libraries = Folders.read(Path.of("runners/flink/target/classpath.txt")).strip();
    return rig.time(
            rig.command(
                LocalCluster.JAVA,
                "-Xmx2g",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-cp",
                "src/bench/target/classes" + File.pathSeparator + libraries,
                BeamPipelines.class.getName(),
                form,
                rig.project().toString(),
                orders.db().sql().url(),
                "--runner=FlinkRunner",
                "--flinkMaster=[local]",
                "--flinkConfDir=" + rig.project().resolve("flink"),
                "--parallelism=" + Runtime.getRuntime().availableProcessors()))
        .seconds();
  }
}
