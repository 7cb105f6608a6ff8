package dev.tidemark.connectors.duckdb;

import dev.tidemark.testing.Sql;
import dev.tidemark.testing.TableContract;

class DuckDbTest extends TableContract {
  @Override
  protected String connection() {
    return "connector: duckdb, path: t.duckdb";
  }

  @Override
  protected Sql sql() {
    return Sql.duckdb(folder.resolve("t.duckdb"));
  }
}
