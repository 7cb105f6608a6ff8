package dev.tidemark.connectors.sqlserver.endtoend;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.tidemark.testing.PrintedFix;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.cli.Result;
import dev.tidemark.testing.sqlserver.SqlServer;
import dev.tidemark.testing.sqlserver.SqlServerDb;
import org.junit.jupiter.api.BeforeEach;

/** A table {@code erp.t} that is mirrored into {@code mart.copy}, both on the stand-in. */
abstract class SqlServerFixture extends ProjectFixture {
  static final String MERGE = "strategy: 'merge', keys: ['id'], on_delete: 'delete'";

  final SqlServerDb erpDb = SqlServer.shared().newDatabase();
  final SqlServerDb martDb = SqlServer.shared().newDatabase();
  final Sql erp = erpDb.sql();
  final Sql mart = martDb.sql();

  @BeforeEach
  void createTable() {
    assumeFalse(erpDb.live(), "these tests use the stand-in's second login and its settings");
    erp.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(9), n int)",
        "INSERT INTO t VALUES (1, 'a', 10), (2, 'b', 20), (3, 'c', 30)");
    connect(erpDb.asLoader().settings(), "", martDb.settings());
    sink(MERGE);
  }

  void connect(String source, String read, String target) {
    write(
        "connections.yml",
        "erp: {" + source + ", entities: {t: {read: {" + read + "}}}}\nmart: {" + target + "}");
  }

  /** Sets the read's options. The source is read by a user who is no administrator. */
  void read(String options) {
    connect(erpDb.asLoader().settings(), options, martDb.settings());
  }

  void sink(String options) {
    write(
        "pipelines/p.sql",
        "INSERT INTO {{ sink('mart', 'copy', "
            + options
            + ") }} SELECT * FROM {{ source('erp', 't') }}");
  }

  String copy() {
    return String.join(" ", mart.rows("SELECT * FROM copy ORDER BY id"));
  }

  static void follow(Result result, String code, Sql administrator) {
    administrator.execute(PrintedFix.of(result.err(), code).statements());
  }
}
