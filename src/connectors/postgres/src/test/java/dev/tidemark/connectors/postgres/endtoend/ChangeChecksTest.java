package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.cli.PostgresMirrorFixture;
import org.junit.jupiter.api.Test;

class ChangeChecksTest extends PostgresMirrorFixture {
  private void checks(String pipeline, String... checks) {
    write(
        "pipelines/configs/" + pipeline + ".yml",
        "checks:\n  - " + String.join("\n  - ", checks) + "\n");
  }

  @Test
  void ofALogsChangesOnlyTheLastOfEachRowIsChecked() {
    read("sync: {mode: cdc}");
    source.execute("CREATE PUBLICATION tidemark_src FOR TABLE t");
    write(
        PIPELINE,
        "INSERT INTO {{ sink('dst', 'copy', strategy: 'merge', on_delete: 'delete') }} " + ALL);
    checks("t", "unique: [id]", "not_null: v");
    fill(2, "NULL");
    run();
    source.execute(
        "UPDATE t SET v = NULL WHERE id = 1",
        "UPDATE t SET v = 'b' WHERE id = 1",
        "DELETE FROM t WHERE id = 2");

    run().quietly();

    assertThat(copy(), is("1b"));
    sourceDb.dropSlots();
  }
}
