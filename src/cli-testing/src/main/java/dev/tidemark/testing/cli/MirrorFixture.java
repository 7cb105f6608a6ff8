package dev.tidemark.testing.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import java.util.List;

/** A table {@code t}, merged into another database and appended to a Parquet log. */
public abstract class MirrorFixture extends ProjectFixture {
  public static final String SINKS =
      """
      INSERT INTO [ {{ sink('dst', 'copy', strategy: 'merge', keys: ['id']) }},
                    {{ sink('lake', 'log', strategy: 'append', duplicates: 'accept') }} ]
      """;
  public static final String ALL = "SELECT * FROM {{ source('src', 't') }}";
  public static final String PIPELINE = "pipelines/t.sql";

  protected Sql source;
  protected Sql target;

  /** The source's settings for {@code connections.yml}, to go between braces. */
  protected abstract String sourceSettings();

  protected abstract String targetSettings();

  /** The names of the target's tables. */
  protected abstract List<String> targetTables();

  /** Something that changes whenever a ledger in the target is written. */
  protected abstract List<String> ledgerVersions();

  /** Writes the project, which reads the table by its cursor {@code ts}. */
  protected void writeProject() {
    write("project.yml", "name: mirror\nengine: {threads: 2}\n");
    write(PIPELINE, SINKS + ALL);
    sync("");
  }

  /** Reads incrementally, with these settings added under {@code sync}. */
  protected void sync(String settings) {
    read("sync: {mode: incremental, cursor: ts, " + settings + "}");
  }

  protected void read(String options) {
    write(
        "connections.yml",
        """
        src: {SOURCE, retry: {base_delay: 1ms}, entities: {t: {read: {OPTIONS}}}}
        dst: {TARGET, retry: {base_delay: 1ms}}
        lake: {connector: localfiles, root: lake, retry: {base_delay: 1ms}}
        """
            .replace("SOURCE", sourceSettings())
            .replace("TARGET", targetSettings())
            .replace("OPTIONS", options));
  }

  /** The rows of the merged table, each as its id and its {@code v}. */
  protected String copy() {
    return targetTables().contains("copy")
        ? String.join(" ", target.rows("SELECT id || v FROM copy ORDER BY id"))
        : "";
  }

  protected String log() {
    return String.join(" ", parquet("lake", "SELECT id || v FROM files ORDER BY id, v"));
  }

  protected void assertBothHold(String rows) {
    assertThat("merged", copy(), is(rows));
    assertThat("appended", log(), is(rows));
  }

  /** Each sink holds each row of the source once. */
  protected void assertMirrored() {
    assertBothHold(String.join(" ", source.rows("SELECT id || v FROM t ORDER BY id")));
  }

  /** Runs, and checks that neither sink nor its ledger was written to. */
  protected Result runIdle() {
    List<Object> before = List.of(listing("lake"), ledgerVersions());
    Result result = run();
    assertThat(List.of(listing("lake"), ledgerVersions()), is(before));
    return result;
  }

  protected void assertNoLeftovers() {
    assertThat(Folders.files(folder, ".staged"), is(empty()));
    assertThat(targetTables(), not(hasItem(startsWith("tidemark_stage"))));
  }
}
