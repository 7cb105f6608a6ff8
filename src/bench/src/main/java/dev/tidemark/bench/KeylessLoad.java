package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import java.io.IOException;

/** The reference table without its primary key into Parquet: in one split, and split by pages. */
record KeylessLoad(Orders orders, int rounds) {
  void run() throws IOException, InterruptedException {
    Rig rig = orders.rig();
    orders.db().sql().execute("ALTER TABLE orders DROP CONSTRAINT orders_pkey");
    Folders.write(
        rig.project().resolve("pipelines/orders.sql"),
        "INSERT INTO {{ sink('lake', 'orders') }} FROM {{ source('src', 'orders') }}");
    new Race(rig)
        .with("one split", round -> load("partitions: 1"))
        .with("by pages", round -> load(""))
        .run(rounds)
        .ratio("by pages", "one split");
    orders.requireEqual();
    int files = Folders.files(rig.project().resolve("lake"), ".parquet").size();
    Rig.require(files > 1, "the table was read in one split");
    Rig.say("It was read in %d splits.", files);
  }

  private ProcessBuilder load(String options) {
    Rig rig = orders.rig();
    rig.forget();
    Folders.write(
        rig.project().resolve("connections.yml"),
        "src: {"
            + orders.db().settings()
            + ", entities: {orders: {read: {"
            + options
            + "}}}}\nlake: {connector: localfiles, root: lake}\n");
    return rig.tidemark("run");
  }
}
