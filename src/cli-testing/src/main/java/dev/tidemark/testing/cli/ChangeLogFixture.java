package dev.tidemark.testing.cli;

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
public abstract class ChangeLogFixture extends ProjectFixture {
  public static final String MIRROR =
      "{{ sink('dst', 'copy', strategy: 'merge', on_delete: 'delete') }}";
  public static final String SOFT =
      "{{ sink('dst', 'soft', strategy: 'merge', on_delete: 'soft') }}";
  public static final String HISTORY = "{{ sink('dst', 'history', strategy: 'scd2') }}";
  public static final String ALL = "SELECT * FROM {{ source('src', 't') }}";
  public static final String PIPELINE = "pipelines/t.sql";

  protected Sql source;
  protected Sql target;
  protected PostgresDb targetDb;

  /** Makes the source's database, and gives a way into it. */
  protected abstract Sql newSource();

  /** That database's settings for {@code connections.yml}, to go between braces. */
  protected abstract String sourceSettings();

  /** Waits until the log has all that was committed, where it trails its tables. */
  protected void catchUp() {}

  @BeforeEach
  protected void createDatabases() {
    source = newSource();
    targetDb = PostgresServer.shared().newDatabase();
    target = targetDb.sql();
    write("project.yml", "name: changes\nengine: {threads: 2}\n");
    entities("t: {read: {sync: {mode: cdc}}}");
    pipeline(ALL, MIRROR);
  }

  protected void entities(String yaml) {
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

  protected void pipeline(String query, String... sinks) {
    write(PIPELINE, "INSERT INTO [" + String.join(", ", sinks) + "]\n" + query);
  }

  /** Makes the usual table, has it captured, and adds rows such as "(1, 'a')". */
  protected void table(String... rows) {
    source.execute("CREATE TABLE t (id int NOT NULL PRIMARY KEY, v varchar(100))");
    setup();
    if (rows.length > 0) {
      commit("INSERT INTO t VALUES " + String.join(", ", rows));
    }
  }

  protected void setup() {
    tidemark("cdc", "setup").succeeds();
  }

  /** Runs statements as one transaction. */
  protected void commit(String... statements) {
    try (Sql.Held held = source.hold()) {
      held.connection().setAutoCommit(false);
      held.execute(statements).connection().commit();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    catchUp();
  }

  /** Runs each statement as a transaction of its own. */
  protected void commitEach(String... statements) {
    source.execute(statements);
    catchUp();
  }

  protected String rows(String query) {
    return String.join(" ", target.rows(query));
  }

  /** The mirror's rows, each as its id and its {@code v}. */
  protected String copy() {
    return rows("SELECT concat(id, v) FROM copy ORDER BY id");
  }

  /** The same with soft deletes, where a deleted row ends in a minus. */
  protected String soft() {
    return rows(
        "SELECT concat(id, v, CASE WHEN _deleted_at IS NOT NULL THEN '-' END) FROM soft ORDER BY"
            + " id");
  }

  /** Each version in order, with a star if it is current. Versions must not overlap. */
  protected String history() {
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

  protected void assertMirrored() {
    assertThat(
        target.rows("SELECT id, v FROM copy ORDER BY id"),
        is(source.rows("SELECT id, v FROM t ORDER BY id")));
  }

  /** Runs, and checks that no sink was written to and nothing was left behind. */
  protected Result runIdle() {
    String ledgers = "SELECT xmin, epoch FROM tidemark_commits ORDER BY target";
    String before = rows(ledgers);
    Result result = run();
    assertThat(rows(ledgers), is(before));
    assertThat(Folders.files(folder, ".staged"), is(empty()));
    return result;
  }
}
