package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.S3Server;
import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.nio.file.Path;

/**
 * The orders, spread over four years, into an S3 bucket: with a folder for each day, and without.
 */
record PartitionedLoad(Orders orders, int rounds) {
  private static final int DAYS = 1460;

  void run() throws IOException, InterruptedException {
    Rig rig = orders.rig();
    orders
        .db()
        .sql()
        .execute(
            "ALTER TABLE orders ALTER order_date TYPE date USING DATE '2022-01-01' + ((order_id -"
                + " 1) * "
                + DAYS
                + " / "
                + orders.rows()
                + ")::int",
            "VACUUM ANALYZE orders",
            "CHECKPOINT");
    orders.export();
    String plain = S3Server.shared().newBucket();
    String partitioned = S3Server.shared().newBucket();
    new Race(rig)
        .with("unpartitioned", round -> firstLoad(plain, ""))
        .with("1,460 partitions", round -> firstLoad(partitioned, ", partition_by: ['order_date']"))
        .run(rounds)
        .ratio("1,460 partitions", "unpartitioned");
    orders.requireEqual(filesIn(plain));
    orders.requireEqual(filesIn(partitioned));
    String folders =
        Sql.duckdb()
            .value(
                "SELECT count(DISTINCT parse_dirpath(filename)) FROM read_parquet('"
                    + folderOf(partitioned)
                    + "/*/*.parquet', filename = true)");
    Rig.require(
        folders.equals(Integer.toString(Math.min(DAYS, orders.rows()))),
        "the bucket has " + folders + " partitions");
  }

  private static Path folderOf(String bucket) {
    return S3Server.shared().folderOf(bucket).resolve("orders");
  }

  private static String filesIn(String bucket) {
    return "(FROM read_parquet('"
        + folderOf(bucket)
        + "/**/*.parquet', hive_partitioning = false))";
  }

  private ProcessBuilder firstLoad(String bucket, String options) {
    Rig rig = orders.rig();
    Folders.delete(folderOf(bucket));
    orders.startOver("");
    Path connections = rig.project().resolve("connections.yml");
    Folders.write(
        connections,
        Folders.read(connections)
            + "bucket: {"
            + S3Server.shared().settings("s3://" + bucket)
            + "}\n");
    Folders.write(
        rig.project().resolve("pipelines/orders.sql"),
        "INSERT INTO {{ sink('bucket', 'orders', duplicates: 'accept'"
            + options
            + ") }} SELECT * FROM {{ source('src', 'orders') }}");
    return rig.byDefault("run");
  }
}
