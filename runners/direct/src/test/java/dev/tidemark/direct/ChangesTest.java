package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;

/** A table {@code t} whose change log feeds a mirror, a mirror with soft deletes and a history. */
abstract class ChangesTest extends ProjectTest {
  static final String MIRROR = "{{ sink('dst', 'copy', strategy: 'merge', on_delete: 'delete') }}";
  static final String SOFT = "{{ sink('dst', 'soft', strategy: 'merge', on_delete: 'soft') }}";
  static final String HISTORY = "{{ sink('dst', 'history', strategy: 'scd2') }}";
  static final String ALL = "SELECT * FROM {{ source('src', 't') }}";
  static final String PIPELINE = "pipelines/t.sql";

  Sql source;
  Sql target;
  PostgresDb targetDb;

  /** Makes the source's database, and gives a way into it. */
  abstract Sql newSource();

  /** That database's settings for {@code connections.yml}, to go between braces. */
  abstract String sourceSettings();

  /** Waits until the log has all that was committed, where it trails its tables. */
  void catchUp() {}

  @BeforeEach
  void createDatabases() {
    source = newSource();
    targetDb = PostgresServer.shared().newDatabase();
    target = targetDb.sql();
    write("project.yml", "name: changes\nengine: {threads: 2}\n");
    entities("t: {read: {sync: {mode: cdc}}}");
    pipeline(ALL, MIRROR);
  }

  void entities(String yaml) {
    write(
        "connections.yml",
        "src: {"
            + sourceSettings()
            + ", retry: {base_delay: 1ms}, entities: {"
            + yaml
            + "}}\n"
            + "dst: {"
            + targetDb.settings()
            + ", retry: {base_delay: 1ms}}\n");
  }

  void pipeline(String query, String... sinks) {
    write(PIPELINE, "INSERT INTO [" + String.join(", ", sinks) + "]\n" + query);
  }

  /** Makes the usual table, has it captured, and adds rows such as "(1, 'a')". */
  void table(String... rows) {
    source.execute("CREATE TABLE t (id int NOT NULL PRIMARY KEY, v varchar(100))");
    setup();
    if (rows.length > 0) {
      commit("INSERT INTO t VALUES " + String.join(", ", rows));
    }
  }

  void setup() {
    tidemark("cdc", "setup").succeeds();
  }

  /** Runs statements as one transaction. */
  void commit(String... statements) {
    try (Sql.Held held = source.hold()) {
      held.connection().setAutoCommit(false);
      held.execute(statements).connection().commit();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    catchUp();
  }

  /** Runs each statement as a transaction of its own. */
  void commitEach(String... statements) {
    source.execute(statements);
    catchUp();
  }

  String rows(String query) {
    return String.join(" ", target.rows(query));
  }

  /** The mirror's rows, each as its id and its {@code v}. */
  String copy() {
    return rows("SELECT concat(id, v) FROM copy ORDER BY id");
  }

  /** The same with soft deletes, where a deleted row ends in a minus. */
  String soft() {
    return rows(
        "SELECT concat(id, v, CASE WHEN _deleted_at IS NOT NULL THEN '-' END) FROM soft ORDER BY"
            + " id");
  }

  /** Each version in order, with a star if it is current. Versions must not overlap. */
  String history() {
    assertThat(
        rows(
            """
            SELECT id FROM (SELECT *, lead(valid_from) OVER (PARTITION BY id ORDER BY valid_from) AS next FROM history) h
            WHERE valid_to <= valid_from OR is_current <> (valid_to IS NULL) OR next < coalesce(valid_to, 'infinity')
            """),
        is(""));
    return rows(
        "SELECT concat(id, v, CASE WHEN is_current THEN '*' END) FROM history ORDER BY id,"
            + " valid_from");
  }

  void assertMirrored() {
    assertThat(
        target.rows("SELECT id, v FROM copy ORDER BY id"),
        is(source.rows("SELECT id, v FROM t ORDER BY id")));
  }

  /** Runs, and checks that no sink was written to and nothing was left behind. */
  Result runIdle() {
    String ledgers = "SELECT xmin, epoch FROM tidemark_commits ORDER BY target";
    String before = rows(ledgers);
    Result result = run();
    assertThat(rows(ledgers), is(before));
    assertThat(Folders.files(folder, ".staged"), is(empty()));
    return result;
  }
}
