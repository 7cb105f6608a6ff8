package dev.tidemark.bench;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.MariaDb;
import dev.tidemark.testing.MariaDbServer;
import dev.tidemark.testing.PostgresServer;
import java.io.IOException;
import java.nio.file.Path;

/** The reference table into MariaDB and out again, against that server's own client. */
record MariaDbLoad(Orders orders, int rounds) {
  void run() throws IOException, InterruptedException {
    Rig rig = orders.rig();
    MariaDb db =
        MariaDbServer.start("--innodb-buffer-pool-size=1G", "--innodb-log-file-size=1G")
            .newDatabase();
    String client =
        "mariadb --no-defaults -h127.0.0.1 -P"
            + db.port()
            + " -u"
            + MariaDbServer.USER
            + " -p"
            + PostgresServer.PASSWORD
            + " --quick --batch "
            + db.name();
    Path text = rig.project().resolve("orders.tsv");
    new Race(rig)
        .with(
            "into MariaDB",
            round -> {
              db.sql().execute("DROP TABLE IF EXISTS orders, baseline, tidemark_commits");
              return first(db, "sink('maria', 'orders', strategy: 'merge')", "src");
            })
        .with(
            "its client, reading",
            round -> rig.command("sh", "-c", client + " -N -e 'SELECT * FROM orders' > " + text))
        .with(
            "LOAD DATA",
            round ->
                rig.command(
                    "sh",
                    "-c",
                    client
                        + " --local-infile -e \"CREATE TABLE baseline LIKE orders; LOAD DATA LOCAL"
                        + " INFILE '"
                        + text
                        + "' INTO TABLE baseline\""))
        .with("out of MariaDB", round -> first(db, "sink('lake', 'orders')", "maria"))
        .run(rounds)
        .perCpuSecond(orders.rows())
        .ratio("into MariaDB", "LOAD DATA")
        .ratio("out of MariaDB", "its client, reading");
    orders.requireEqual();
  }

  private ProcessBuilder first(MariaDb db, String sink, String source) {
    Rig rig = orders.rig();
    rig.forget();
    Folders.write(
        rig.project().resolve("connections.yml"),
        "src: {"
            + orders.db().settings()
            + "}\nmaria: {"
            + db.settings()
            + "}\nlake: {connector: localfiles, root: lake}\n");
    Folders.write(
        rig.project().resolve("pipelines/orders.sql"),
        "INSERT INTO {{ " + sink + " }} FROM {{ source('" + source + "', 'orders') }}");
    return rig.byDefault("run");
  }
}
