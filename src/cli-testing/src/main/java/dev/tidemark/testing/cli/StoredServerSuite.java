package dev.tidemark.testing.cli;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Carries on from the state, ledgers, tables and open commits that format 1 stored on a server. The
 * source is built again by the same three steps, so that its log has the same changes.
 */
public abstract class StoredServerSuite extends ProjectFixture {
  public static final Path SAMPLE = StoredSamples.ROOT.resolve("format-1-servers");

  /** Makes the names of 260 columns so long that their chunk is stored in two parts. */
  public static final String PADDING = "x".repeat(1000);

  /** What differs from one server to the next, by the name of its placeholder in the sample. */
  protected final Map<String, String> serverValues = new HashMap<>(Map.of("padding", PADDING));

  protected Sql source;
  protected Sql target;

  /** The name of the connector, of the state's backend and of the sample. */
  protected abstract String connector();

  /** Makes the source's and the target's database, and calls {@link #connect}. */
  protected abstract void createDatabases();

  protected abstract String timestampType();

  /** Has {@code people} and {@code items} captured, as {@code cdc setup} and a first run did. */
  protected abstract void captureTables() throws IOException;

  /** Where the source's log ends now. */
  protected abstract String logPosition();

  /** Tells the source that its log was read up to a position, if the source keeps track of that. */
  protected void acknowledge(String position) {}

  /** The names of the target's tables. */
  protected String tablesQuery() {
    return "SELECT table_name FROM information_schema.tables WHERE table_catalog = current_catalog";
  }

  protected String textType() {
    return "varchar(20)";
  }

  protected void connect(String sourceSettings, String targetSettings, String stateSchema) {
    write(
        "project.yml",
        "name: stored\nstate: {backend: "
            + connector()
            + ", connection: dst, schema: "
            + stateSchema
            + "}");
    write(
        "connections.yml",
        "src: {"
            + sourceSettings
            + "}\ndst: {"
            + targetSettings
            + "}\ninbox: {connector: localfiles, root: in}");
  }

  /** The sample has loaded all of this. */
  protected void step1() throws IOException {
    StoredSamples.copy(SAMPLE.resolve("project"), folder);
    String columns = " (id int NOT NULL PRIMARY KEY, v " + textType();
    onCursorTables(
        "CREATE TABLE ?" + columns + ", ts " + timestampType() + " NOT NULL)",
        "INSERT INTO ? VALUES (1, 'a', '2024-01-01 09:00:00'), (2, 'a', '2024-01-02 09:00:00')");
    onOtherTables(
        "CREATE TABLE ?" + columns + ")", "INSERT INTO ? VALUES (1, 'a'), (2, 'a'), (3, 'a')");
    dropWideFile(1);
  }

  /** The sample has loaded this too. */
  protected void step2() {
    onOtherTables("UPDATE ? SET v = 'b' WHERE id = 1", "DELETE FROM ? WHERE id = 2");
  }

  /** The runs of {@code orders} and {@code items} were killed after one sink had published this. */
  protected void step3() {
    source.execute(
        "UPDATE orders SET v = 'b', ts = '2024-01-03 09:00:00' WHERE id = 1",
        "INSERT INTO items VALUES (4, 'a')",
        "DELETE FROM items WHERE id = 3");
  }

  private void onCursorTables(String... statements) {
    onEach(List.of("visits", "orders"), statements);
  }

  private void onOtherTables(String... statements) {
    onEach(List.of("people", "items", "rates"), statements);
  }

  private void onEach(List<String> tables, String... statements) {
    for (String statement : statements) {
      source.execute(
          tables.stream().map(table -> statement.replace("?", table)).toArray(String[]::new));
    }
  }

  private void dropWideFile(int id) throws IOException {
    String name = "in/wide/" + id + ".csv";
    String names = IntStream.range(0, 260).mapToObj(i -> ",c" + i + PADDING).collect(joining());
    write(name, "id,v" + names + "\n" + id + ",a" + ",b".repeat(260) + "\n");
    StoredSamples.setModified(folder.resolve(name), id);
  }

  private void restoreSample() throws IOException {
    createDatabases();
    step1();
    captureTables();
    serverValues.put("position 1", logPosition());
    step2();
    serverValues.put("position 2", logPosition());
    acknowledge(serverValues.get("position 2"));
    step3();
    serverValues.put("position 3", logPosition());
    StoredSamples.restore(SAMPLE.resolve(connector() + ".sql"), serverValues, target);
  }

  private String rows(String table, String marker, String order) {
    return String.join(
        " ",
        target.rows("SELECT concat(id, v, " + marker + ") FROM " + table + " ORDER BY " + order));
  }

  private String rows(String table) {
    return rows(table, "''", "id, v");
  }

  /** A deleted row ends in a minus. */
  private String softRows(String table) {
    return rows(table, "CASE WHEN _deleted_at IS NULL THEN '' ELSE '-' END", "id");
  }

  /** A current version ends in a star. */
  private String versions(String table) {
    return rows(table, "CASE WHEN valid_to IS NULL THEN '*' ELSE '' END", "id, valid_from");
  }

  private List<String> stageTables() {
    return target.rows(tablesQuery()).stream()
        .filter(name -> name.startsWith("tidemark_stage_"))
        .toList();
  }

  @Test
  protected void aRunCarriesOnWithNoReloadAndNoFalseAlarm() throws IOException {
    restoreSample();
    tidemark("runs").succeeds().prints("unfinished", "success");
    // A snapshot or a reload would put these rows right, so they show that there was none.
    target.execute(
        "UPDATE people_copy SET v = 'kept' WHERE id = 3",
        "UPDATE items_copy SET v = 'kept' WHERE id = 1",
        "UPDATE orders_copy SET v = 'kept' WHERE id = 2");
    // This row has the very cursor of the watermark, so only the stored fingerprints tell it apart.
    source.execute("INSERT INTO visits VALUES (3, 'a', '2024-01-02 09:00:00')");
    onCursorTables("INSERT INTO ? VALUES (4, 'a', '2024-01-04 09:00:00')");
    onOtherTables("INSERT INTO ? VALUES (2, 'c')");
    source.execute("DELETE FROM people WHERE id = 1", "DELETE FROM rates WHERE id = 1");
    dropWideFile(2);

    List<String> warnings = run().err().lines().toList();

    assertThat(warnings, everyItem(containsString("TM505")));
    assertThat(warnings, everyItem(containsString("now finished")));
    assertThat(warnings, hasSize(2));
    assertThat(rows("visits_log"), is("1a 2a 3a 4a"));
    assertThat(rows("orders_copy"), is("1b 2kept 4a"));
    assertThat(rows("orders_log"), is("1a 1b 2a 4a"));
    assertThat(rows("wide_log"), is("1a 2a"));
    assertThat(rows("people_copy"), is("2c 3kept"));
    assertThat(rows("items_copy"), is("1kept 2c 4a"));
    assertThat(softRows("items_soft"), is("1b 2c 3a- 4a"));
    assertThat(versions("items_history"), is("1a 1b* 2a 2c* 3a 4a*"));
    for (String table : List.of("people", "rates")) {
      assertThat(softRows(table + "_soft"), is("1b- 2c 3a"));
      assertThat(versions(table + "_history"), is("1a 1b 2a 2c* 3a*"));
    }
    assertThat(stageTables(), is(empty()));

    // What this release has now stored in addition must not raise an alarm either.
    source.execute("UPDATE items SET v = 'd' WHERE id = 4");
    run("visits", "orders", "people", "items", "wide").quietly();
    assertThat(
        List.of(rows("items_copy"), rows("visits_log"), rows("orders_log"), rows("wide_log")),
        contains("1kept 2c 4d", "1a 2a 3a 4a", "1a 1b 2a 4a", "1a 2a"));
  }
}
