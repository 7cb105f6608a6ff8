package dev.tidemark.bench;

import static java.util.stream.Collectors.joining;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.util.stream.IntStream;

/**
 * Tables that are unlike the reference one, each of a few hundred megabytes, to show up any cliff.
 */
record Shapes(Rig rig, int rounds) {
  void run() throws IOException, InterruptedException {
    String columns =
        IntStream.range(1, 300)
            .mapToObj(i -> (i % 3 == 0 ? "(i * " + i + ")::text" : "i * " + i) + " AS c" + i)
            .collect(joining(", "));
    shape(
        "300 columns",
        "SELECT i AS order_id, " + columns + " FROM generate_series(1::bigint, 100000) i");
    shape(
        "1 MB values",
        "SELECT i AS order_id, (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 32768)"
            + " n) || i AS note FROM generate_series(1::bigint, 500) i");
    shape(
        "skewed keys",
        "SELECT CASE WHEN i % 1000 = 0 THEN i * 1000000000000 ELSE i END AS order_id, md5(i::text)"
            + " AS note FROM generate_series(1::bigint, 3000000) i");
  }

  private void shape(String name, String rows) throws IOException, InterruptedException {
    PostgresDb db = rig.server().newDatabase();
    db.sql()
        .execute(
            "CREATE TABLE orders AS " + rows,
            "ALTER TABLE orders ADD PRIMARY KEY (order_id)",
            "VACUUM ANALYZE orders");
    Folders.write(
        rig.project().resolve("connections.yml"),
        "src: {" + db.settings() + "}\nlake: {connector: localfiles, root: lake}\n");
    Folders.write(
        rig.project().resolve("pipelines/orders.sql"),
        "INSERT INTO {{ sink('lake', 'orders') }} FROM {{ source('src', 'orders') }}");
    new Race(rig)
        .with(
            "baseline read",
            round -> rig.command("src/bench/workloads/baseline", "read", db.name()))
        .with(
            name,
            round -> {
              rig.forget();
              return rig.byDefault("run");
            })
        .run(rounds)
        .ratio(name, "baseline read");
    String last = name.startsWith("300") ? "c297" : "note";
    String digest = "SELECT count(*), sum(order_id), max(md5(" + last + ")) FROM ";
    Rig.require(
        db.sql().value(digest + "orders").equals(Sql.duckdb().value(digest + rig.lake())),
        "the files differ from the source");
  }
}
