package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;

import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.PostgresMirrorFixture;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemaPolicyTest extends PostgresMirrorFixture {
  private void loadOneRowUnder(String policy) {
    write(PIPELINE, SINKS.replace(") }}", ", schema_policy: '" + policy + "') }}") + ALL);
    source.execute("ALTER TABLE t ADD n int DEFAULT 1");
    source.execute("INSERT INTO t VALUES (1, 'a', '2024-01-01')");
    run().quietly();
  }

  private List<String> logged(String columns) {
    return Sql.duckdb()
        .rows(
            "SELECT "
                + columns
                + " FROM read_parquet('"
                + folder.resolve("lake")
                + "/**/*.parquet', union_by_name = true) ORDER BY id");
  }

  @Test
  void case24AdditiveAddsAColumnAndSaysThatOlderRowsNeedRepair() {
    loadOneRowUnder("additive");
    source.execute("ALTER TABLE t ADD extra text DEFAULT 'd'");
    insert(2, "2024-01-02");
    run()
        .warns(
            "TM522", "dst.copy gets the new column 'extra'", "verify --repair", "'extra' is new");
    assertThat(target.rows("SELECT id, extra FROM copy ORDER BY id"), contains("1|NULL", "2|d"));
    assertThat(logged("id, extra"), contains("1|NULL", "2|d"));
    insert(3, "2024-01-03");
    run().quietly();
  }

  @Test
  void aWiderTypeNeedsEvolve() {
    loadOneRowUnder("additive");
    source.execute(
        "ALTER TABLE t ALTER n TYPE bigint",
        "INSERT INTO t VALUES (2, 'a', '2024-01-02', 5000000000)");
    tidemark("run").fails(1, "TM209", "'n' was integer and is now bigint", "'evolve'");
    edit(PIPELINE, "additive", "evolve");
    run().warns("widened from integer to bigint");
    assertThat(target.rows("SELECT id, n FROM copy ORDER BY id"), contains("1|1", "2|5000000000"));
    assertThat(logged("id, n"), contains("1|1", "2|5000000000"));
  }

  @Test
  void nothingIsDroppedAndNoTypeBecomesAnUnrelatedOne() {
    loadOneRowUnder("evolve");
    source.execute("ALTER TABLE t ALTER n TYPE text", "UPDATE t SET v = 'b', ts = '2024-01-02'");
    tidemark("run").fails(1, "TM209", "'n' was integer and is now varchar");
    source.execute("ALTER TABLE t DROP n");
    run().warns("TM522", "'n' is gone");
    assertThat(target.rows("SELECT id, v, n FROM copy"), contains("1|b|1"));
  }

  @Test
  void aLoadThatFailsLeavesTheColumnsAsTheyWere() {
    loadOneRowUnder("additive");
    target.execute("ALTER TABLE copy ADD CHECK (id < 2)");
    source.execute("ALTER TABLE t ADD extra text");
    insert(2, "2024-01-02");
    tidemark("run").fails(1, "TM211");
    assertThat(target.rows("SELECT * FROM copy"), contains("1|a|2024-01-01 00:00:00|1"));
  }
}
