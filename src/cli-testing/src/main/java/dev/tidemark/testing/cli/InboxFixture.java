package dev.tidemark.testing.cli;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/**
 * A folder of CSV files that is merged into the table {@code copy} and appended to the folder
 * {@code log}.
 */
public abstract class InboxFixture extends ProjectFixture {
  public static final String PIPELINE = "pipelines/p.sql";

  @BeforeEach
  protected void writeProject() {
    write("project.yml", "name: inbox\nengine: {threads: 2}");
    read("sync: {mode: incremental}");
    write(
        PIPELINE,
        """
        INSERT INTO [ {{ sink('dst', 'copy', strategy: 'merge', keys: ['id']) }},
                      {{ sink('lake', 'log', duplicates: 'accept') }} ]
        SELECT id, v FROM {{ source('src', 't') }}
        """);
  }

  protected void read(String options) {
    write(
        "connections.yml",
        """
        src: {connector: localfiles, root: in, entities: {t: {read: {%s}}}}
        dst: {connector: sqlite, path: dst.db}
        lake: {connector: localfiles, root: lake}
        """
            .formatted(options));
  }

  /** Writes a file as of an hour of 2024-01-01. A row is an id and then one letter. */
  protected void drop(String name, int hour, String... rows) {
    write(
        "in/t/" + name,
        Stream.of(rows)
            .map(row -> row.replaceFirst("(.)$", ",$1\n"))
            .collect(joining("", "id,v\n", "")));
    touch(name, hour);
  }

  protected void touch(String name, int hour) {
    assertThat(
        folder
            .resolve("in/t/" + name)
            .toFile()
            .setLastModified(Instant.parse(at(hour) + "Z").toEpochMilli()),
        is(true));
  }

  protected static String at(int hour) {
    return String.format(Locale.ROOT, "2024-01-01T%02d:00:00.000000", hour);
  }

  protected Sql target() {
    return Sql.sqlite(folder.resolve("dst.db"));
  }

  protected String copy() {
    return String.join(" ", target().rows("SELECT id || v FROM copy ORDER BY id"));
  }

  protected String log() {
    return String.join(" ", parquet("lake/log", "SELECT id || v FROM files ORDER BY id, v"));
  }

  protected void assertBothHold(String rows) {
    assertThat(List.of(copy(), log()), contains(rows, rows));
  }

  /** A run that must write nothing and start no job. A job would leave a report. */
  protected Result runIdle() {
    List<String> before = listing("lake");
    Result result =
        tidemark(
                new FaultInjector()
                    .before("compareAndSet", 1, FaultInjector::refuse)
                    .before("notes", 1, FaultInjector::refuse),
                "run")
            .succeeds();
    assertThat(listing("lake"), is(before));
    return result;
  }

  @Override
  protected boolean isParallel() {
    return true;
  }
}
