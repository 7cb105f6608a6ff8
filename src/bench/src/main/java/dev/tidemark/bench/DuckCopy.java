package dev.tidemark.bench;

import dev.tidemark.testing.Sql;

/** The yardstick for CSV: DuckDB's own COPY of one file into another, through JDBC. */
public final class DuckCopy {
  private DuckCopy() {}

  public static void main(String[] files) {
    Sql.duckdb().execute("COPY (FROM '" + files[0] + "') TO '" + files[1] + "'");
  }
}
