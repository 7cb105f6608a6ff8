package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** A table that writers change without a break, and a project that copies it into three sinks. */
final class SoakProject {
  private final Rig rig;
  private final PostgresDb source;
  private final PostgresDb target;
  private final List<Writer> writers;

  /** Creates the table and the project, and starts the writers. */
  SoakProject(Rig rig, Random random) {
    this.rig = rig;
    source = rig.server().newDatabase();
    target = rig.server().newDatabase();
    source
        .sql()
        .execute(
            "CREATE SEQUENCE versions",
            "CREATE TABLE events (id bigserial PRIMARY KEY, version bigint, changed_at"
                + " timestamptz)",
            "CREATE INDEX ON events (changed_at)");
    Folders.write(
        rig.project().resolve("connections.yml"),
        "src: {"
            + source.settings()
            + ", entities: {events: {read: {partitions: 2, sync: {mode: incremental, cursor:"
            + " changed_at, max_window: 5s}}}}}\n"
            + "dst: {"
            + target.settings()
            + "}\nlake: {connector: localfiles, root: lake}\n");
    Folders.write(
        rig.project().resolve("pipelines/events.sql"),
        """
        INSERT INTO [ {{ sink('dst', 'merged', strategy: 'merge') }},
                      {{ sink('dst', 'appended', duplicates: 'accept') }},
                      {{ sink('lake', 'events', duplicates: 'accept') }} ]
        SELECT * FROM {{ source('src', 'events') }}
        """);
    writers =
        Stream.generate(() -> new Writer(source.sql(), random.nextLong(), false)).limit(3).toList();
    writers.forEach(Thread::start);
  }

  PostgresDb target() {
    return target;
  }

  /**
   * Stops the writers, loads the rest with the direct runner, and compares each sink with the
   * source.
   */
  void finish() throws IOException, InterruptedException {
    for (Writer writer : writers) {
      writer.finish();
    }
    rig.time(rig.tidemark("run", "--until-caught-up", "--parallel-slices", "8"));
    compare();
  }

  private void compare() {
    Set<String> current = Set.copyOf(source.sql().rows("SELECT id, version FROM events"));
    Map<String, List<String>> sinks = new LinkedHashMap<>();
    sinks.put("merged table", target.sql().rows("SELECT id, version FROM merged"));
    sinks.put("appended table", target.sql().rows("SELECT id, version FROM appended"));
    sinks.put("Parquet log", Sql.duckdb().rows("SELECT id, version FROM " + rig.lake()));
    Rig.say("The source has %,d rows.", current.size());
    long faults = 0;
    for (Map.Entry<String, List<String>> sink : sinks.entrySet()) {
      Set<String> distinct = Set.copyOf(sink.getValue());
      long missing = current.stream().filter(row -> !distinct.contains(row)).count();
      long doubled = sink.getValue().size() - (long) distinct.size();
      // A log rightly holds older versions, but none that was rolled back.
      long stray =
          distinct.stream()
              .filter(
                  row ->
                      sink.getKey().startsWith("merged")
                          ? !current.contains(row)
                          : row.contains("-"))
              .count();
      Rig.say(
          "%s: %,d rows, %d missing, %d doubled, %d that should not be there",
          sink.getKey(), sink.getValue().size(), missing, doubled, stray);
      faults += missing + doubled + stray;
    }
    Rig.require(faults == 0, "a sink differs from the source");
  }
}
