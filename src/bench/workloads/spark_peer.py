"""Spark's own job: orders to Parquet through JDBC, in two partitions.

Usage: spark-submit spark_peer.py JDBC_URL ROWS OUT_DIR
"""

import sys

from pyspark.sql import SparkSession


def main(url: str, rows: int, out: str) -> None:
    spark: SparkSession = SparkSession.builder.getOrCreate()
    settings: dict[str, str] = {"driver": "org.postgresql.Driver", "fetchsize": "10000"}
    spark.read.jdbc(url, "orders", "order_id", 1, rows, 2, properties=settings).write.parquet(out)


main(sys.argv[1], int(sys.argv[2]), sys.argv[3])
