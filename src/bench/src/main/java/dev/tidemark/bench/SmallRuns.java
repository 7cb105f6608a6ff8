package dev.tidemark.bench;

import static java.util.stream.Collectors.joining;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import java.io.IOException;
import java.util.stream.IntStream;

/** Runs that are mostly overhead: with nothing new, and with a few rows in each of many tables. */
record SmallRuns(Rig rig, int rounds) {
  private static final int ENTITIES = 300;
  private static final int NEW_ROWS = 100;

  void run() throws IOException, InterruptedException {
    PostgresDb source = rig.server().newDatabase();
    PostgresDb target = rig.server().newDatabase();
    Rig one = project("one", source, target, 0, 1);
    Rig many = project("many", source, target, 1, 1 + ENTITIES);
    new Race(rig)
        .with("one entity, 100 new rows", round -> changed(one, source, 0, 1))
        .with("300 entities, 100 new rows", round -> changed(many, source, 1, 1 + ENTITIES))
        .with("java -version", round -> rig.command("java", "-version"))
        .with("W4", round -> one.byDefault("run"))
        .with("W4, 300 entities", round -> many.byDefault("run"))
        .run(rounds)
        .ratio("W4", "java -version")
        .ratio("W4, 300 entities", "W4")
        .ratio("300 entities, 100 new rows", "one entity, 100 new rows");
    String all =
        IntStream.rangeClosed(0, ENTITIES)
            .mapToObj(i -> "SELECT " + i + ", count(*), sum(hashtext(t::text)) FROM t" + i + " t")
            .collect(joining(" UNION ALL ", "", " ORDER BY 1"));
    Rig.require(
        source.sql().rows(all).equals(target.sql().rows(all)), "a table differs from its source");
    Rig.say("Every table equals its source.");
  }

  private Rig project(String name, PostgresDb source, PostgresDb target, int first, int end)
      throws IOException, InterruptedException {
    Rig own = new Rig(rig.server(), rig.project().resolve(name));
    Folders.write(
        own.project().resolve("connections.yml"),
        "src: {" + source.settings() + "}\ndst: {" + target.settings() + "}\n");
    for (int i = first; i < end; i++) {
      source
          .sql()
          .execute(
              "CREATE TABLE t"
                  + i
                  + " (id bigserial PRIMARY KEY, note text, updated_at timestamptz)",
              "CREATE INDEX ON t" + i + " (updated_at)");
      Folders.write(
          own.project().resolve("pipelines/t" + i + ".sql"),
          "INSERT INTO {{ sink('dst', 't"
              + i
              + "', strategy: 'merge') }} SELECT * FROM {{ source('src', 't"
              + i
              + "', sync: {mode: 'incremental', cursor: 'updated_at'}) }}");
    }
    rig.time(changed(own, source, first, end));
    return own;
  }

  private static ProcessBuilder changed(Rig own, PostgresDb source, int first, int end) {
    source
        .sql()
        .execute(
            IntStream.range(first, end)
                .mapToObj(
                    i ->
                        "INSERT INTO t"
                            + i
                            + " (note, updated_at) SELECT md5(n::text), clock_timestamp() FROM"
                            + " generate_series(1, "
                            + NEW_ROWS
                            + ") n")
                .toArray(String[]::new));
    return own.byDefault("run");
  }
}
