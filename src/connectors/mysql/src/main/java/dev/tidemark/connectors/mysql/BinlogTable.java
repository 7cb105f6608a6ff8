package dev.tidemark.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.mysql.CascadingKey.Rule;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Asks the server about a table whose binlog is read, and checks its prerequisites. */
record BinlogTable(JdbcSession session, String schema, String name) {
  private static final String WITHOUT_TRANSACTIONS =
      "myisam|aria|memory|csv|mrg_myisam|archive|federated|blackhole|connect|spider|s3";

  /** {@code database} is the schema to use if the entity names none. */
  static BinlogTable of(JdbcSession session, ReadSpec read, String database) {
    TableName name = TableName.parse(read.entity(), read.place());
    return new BinlogTable(session, requireNonNullElse(name.schema(), database), name.table());
  }

  String sql() {
    return MySqlDialect.backticks(schema, name);
  }

  List<MySqlColumn> columns() {
    return MySqlCatalog.columns(session, sql());
  }

  TableDescription describe() {
    return TableDescription.of(session.rows("SHOW CREATE TABLE " + sql()).get(0).get(1), schema);
  }

  List<String> primaryKey() {
    return MySqlCatalog.primaryKey(MySqlCatalog.indexes(session, sql()));
  }

  /** Whether the server ignores letter case in table names. */
  boolean ignoresCase() {
    return session.number("SELECT @@lower_case_table_names") != 0;
  }

  /** The tables whose changes cascade through these keys without being logged. */
  List<CascadeSource> cascadeSources(List<CascadingKey> keys) {
    return unlogged(keys).stream()
        .flatMap(key -> CascadeFinder.sourcesOf(session, key).stream())
        .toList();
  }

  /** From MySQL 9.6 on, cascaded changes are logged. */
  private List<CascadingKey> unlogged(List<CascadingKey> keys) {
    return keys.isEmpty()
            || session
                .pairs("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'")
                .containsValue("OFF")
        ? List.of()
        : keys;
  }

  /** Checks the table, and gives {@code schemas} each schema that must be in the binlog. */
  List<Prerequisite> missingPrerequisites(ReadSpec read, Consumer<String> schemas) {
    if (columns().isEmpty()) {
      throw MySqlSource.noSuchTable(session, read);
    }
    schemas.accept(schema);
    TableDescription table = OptionalQueries.ifAllowed(this::describe).orElse(null);
    if (table == null) {
      return List.of(missingSelect("the account may not see all of " + sql()));
    }
    if (!table.isPlain()) {
      String fix = "read the tables behind it, or read it with a cursor";
      return List.of(Prerequisite.manual(sql() + " is a view or a system-versioned table", fix));
    }
    List<Prerequisite> missing = new ArrayList<>();
    if (table.engine().matches(WITHOUT_TRANSACTIONS)) {
      missing.add(
          Prerequisite.manual(
              sql() + " has no transactions, so its binlog can differ from it",
              "run ALTER TABLE " + sql() + " ENGINE = InnoDB"));
    }
    if (table.hasOldTimes()) {
      missing.add(
          Prerequisite.manual(
              sql()
                  + " has a time column in the format of MySQL 5.5, which the binlog does not"
                  + " describe",
              "run SET GLOBAL mysql56_temporal_format = ON; ALTER TABLE " + sql() + " FORCE"));
    }
    if (!read.options().has(CascadeDetector.ON_CASCADE)) {
      unlogged(table.keys()).stream()
          .filter(key -> hasUnloggedDeletes(key, read))
          .forEach(key -> missing.add(missingOnCascade(key)));
    }
    for (CascadeSource source : cascadeSources(table.keys())) {
      schemas.accept(source.schema());
      BinlogTable parent = new BinlogTable(session, source.schema(), source.table());
      if (source.columns().isEmpty()) {
        missing.add(
            parent.missingSelect(
                "the account may not see "
                    + parent.sql()
                    + ", whose changes cascade into "
                    + sql()));
      }
    }
    return missing;
  }

  private static boolean hasUnloggedDeletes(CascadingKey key, ReadSpec read) {
    return key.onDelete() == Rule.CASCADE
        || (key.onDelete() == Rule.SET_NULL
            && key.columns().stream()
                .anyMatch(column -> ChangeLogSupport.readsColumn(read, column)));
  }

  private Prerequisite missingOnCascade(CascadingKey key) {
    String name = "the foreign key " + Problem.quote(key.name()) + " of " + sql();
    String what = name + " cascades deletes from " + Problem.quote(key.parentTable());
    return Prerequisite.manual(
        what + ", and cascaded changes are not written to the binlog",
        "set on_cascade: warn under the entity's 'read', and run 'tidemark verify --repair'"
            + " whenever a run warns of a cascade; or read the table in full");
  }

  private Prerequisite missingSelect(String what) {
    return Prerequisite.manual(
        what,
        "have an administrator run GRANT SELECT ON "
            + sql()
            + " TO "
            + MySqlGrants.account(session));
  }
}
