package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.cli.PostgresMirrorFixture;
import org.junit.jupiter.api.Test;

/** Deletes and versions with no change log: from full reads and cursors. */
class HistoryTest extends PostgresMirrorFixture {
  private void sink(String options) {
    write(PIPELINE, "INSERT INTO {{ sink('dst', 'copy', " + options + ") }}\n" + ALL);
  }

  private String versions() {
    return String.join(
        " ",
        target.rows(
            "SELECT id || v || CASE WHEN is_current THEN '*' ELSE '' END FROM copy ORDER BY id,"
                + " valid_from"));
  }

  @Test
  void aFullReadDeletesTheKeysThatTheSourceNoLongerHas() {
    read("");
    sink("strategy: 'merge', on_delete: 'delete'");
    fill(3, "NULL");
    run();
    source.execute("DELETE FROM t WHERE id = 2");
    run().prints("0 inserted, 0 updated, 1 deleted");
    assertThat(copy(), is("1a 3a"));
    sink("strategy: 'merge', on_delete: 'soft'");
    source.execute("DELETE FROM t");
    run().prints("2 deleted");
    insert(3, null);
    run();
    assertThat(
        target.rows("SELECT id, _deleted_at IS NULL FROM copy ORDER BY 1"), contains("1|f", "3|t"));
  }

  @Test
  void fullReadsGiveVersionsDatedByTheRun() {
    read("");
    sink("strategy: 'scd2'");
    fill(2, "NULL");
    run();
    source.execute("UPDATE t SET v = 'b' WHERE id = 1", "DELETE FROM t WHERE id = 2");
    run();
    run().prints("0 inserted, 0 updated, 0 deleted");
    assertThat(versions(), is("1a 1b* 2a"));
  }

  @Test
  void aCursorDatesVersionsInItsZoneAndAReplayAddsNone() {
    sync("timezone: Europe/Berlin");
    sink("strategy: 'scd2'");
    edit(PIPELINE, "*", "id, v");
    insert(1, "2024-05-01 09:00");
    insert(2, "2204-01-01");
    run();
    source.execute("UPDATE t SET v = 'b', ts = '2024-05-02 09:00'");
    run();
    run("--full-refresh");
    assertThat(versions(), is("1a 1b* 2a 2b*"));
    assertThat(
        target.rows("SELECT valid_from FROM copy WHERE id = 1 ORDER BY 1"),
        contains("2024-05-01 07:00:00+00", "2024-05-02 07:00:00+00"));
  }

  @Test
  void rowsThatShareAKeyAreItsVersionsInTheOrderOfTheirCursor() {
    write(
        PIPELINE,
        "INSERT INTO {{ sink('dst', 'copy', strategy: 'scd2', keys: ['id']) }} SELECT 1 AS id, v"
            + " FROM {{ source('src', 't') }}");
    source.execute(
        "INSERT INTO t VALUES (1, 'c', '2024-03-01'), (2, 'a', '2024-01-01'), (3, 'b',"
            + " '2024-02-01')");
    run().quietly();
    run("--full-refresh").warns("TM503", "add no version");
    assertThat(versions(), is("1a 1b 1c*"));
  }

  @Test
  void whatCouldNotBeHonouredIsRefused() {
    sink("strategy: 'merge', on_delete: 'delete'");
    tidemark("validate").fails(2, "TM112", "never sees");
    sink("strategy: 'scd2', on_delete: 'soft'");
    tidemark("validate").fails(2, "applies only to 'strategy: merge'");
    read("sync: {mode: cdc}");
    sink("strategy: 'merge'");
    tidemark("validate").fails(2, "TM112", "add on_delete");
    sink("strategy: 'replace'");
    tidemark("validate").fails(2, "TM112", "replace cannot apply");
    sink("strategy: 'scd2', order_by: ['ts']");
    tidemark("validate").fails(2, "TM112", "order of the log");
    read("sync: {mode: cdc, cursor: ts}");
    tidemark("validate").fails(2, "'cursor' applies only");
  }
}
