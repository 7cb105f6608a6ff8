package dev.tidemark.connectors.jdbc;

import dev.tidemark.core.connector.Counts;
import dev.tidemark.core.connector.Ledger;
import dev.tidemark.core.connector.Load;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.DataType;
import dev.tidemark.core.type.Identifiers;
import dev.tidemark.core.type.Kind;
import dev.tidemark.core.type.Schema;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A sink's row in {@code tidemark_commits}, which lives in the schema of its table. */
final class TableLedger {
  private static final String TABLE = "tidemark_commits";

  private static final List<String> NUMBERS =
      List.of("format", "epoch", "inserted", "updated", "deleted", "superseded");
  private static final Schema KEY =
      Schema.of(Column.of("project", DataType.TEXT), Column.of("target", DataType.TEXT));

  private final Session session;
  private final Table table;
  private final String project;

  TableLedger(Session session, Table table, String project) {
    this.session = session;
    this.table = table;
    this.project = project;
  }

  boolean exists() {
    return !table.columnsOf(TABLE).isEmpty();
  }

  /** Creates the schema and the ledger if they are missing. */
  void create() {
    if (exists()) {
      return;
    }
    table.createSchema();
    Schema columns = KEY;
    for (String number : NUMBERS) {
      columns = columns.plus(Column.of(number, DataType.of(Kind.BIGINT)));
    }
    columns =
        columns
            .plus(Column.of("last_commit", DataType.TEXT))
            .plus(Column.of("position", DataType.TEXT));
    try {
      // Creating the schema may have waited for another sink, which made the ledger meanwhile.
      if (!exists()) {
        session.execute(table.create(table.sibling(TABLE), columns, KEY));
      }
    } catch (TidemarkException e) {
      if (!table.commitsOnDdl() || !exists()) {
        throw e;
      }
    }
  }

  Ledger read() {
    return find().orElse(Ledger.EMPTY);
  }

  private Optional<Ledger> find() {
    return session
        .rows(
            "SELECT "
                + Identifiers.quoteAll(NUMBERS)
                + ", \"last_commit\", \"position\" FROM "
                + table.sibling(TABLE)
                + where())
        .stream()
        .findFirst()
        .map(
            row -> {
              long[] numbers =
                  row.subList(0, NUMBERS.size()).stream().mapToLong(Long::parseLong).toArray();
              Ledger.requireFormat(numbers[0], table.sibling(TABLE));
              return new Ledger(
                  numbers[1],
                  row.get(6).isEmpty() ? null : row.get(6),
                  row.get(7),
                  new Counts(numbers[2], numbers[3], numbers[4], numbers[5]));
            });
  }

  /**
   * Reads the row, and keeps every other run from it until the transaction ends. Of two that both
   * find none, the primary key stops one.
   */
  Ledger lock() {
    if (!table.commitsOnDdl()) {
      create();
    }
    if (find().isEmpty()) {
      session.execute(
          "INSERT INTO "
              + table.sibling(TABLE)
              + " ("
              + Identifiers.quoteAll(KEY.names())
              + ", "
              + Identifiers.quoteAll(NUMBERS)
              + ", \"position\") VALUES ("
              + table.literal(project)
              + ", "
              + table.literal(table.simpleName())
              + ", "
              + Ledger.FORMAT
              + ", 0, 0, 0, 0, 0, '{}')");
    }
    update("\"epoch\" = \"epoch\"");
    return read();
  }

  void commit(Load load, String position, Counts counts) {
    update(
        String.format(
            Locale.ROOT,
            "\"epoch\" = \"epoch\" + 1, \"last_commit\" = %s, \"position\" = %s, \"inserted\" = %d,"
                + " \"updated\" = %d, \"deleted\" = %d, \"superseded\" = %d",
            table.literal(load.commit()),
            table.literal(position),
            counts.inserted(),
            counts.updated(),
            counts.deleted(),
            counts.superseded()));
  }

  void raiseEpoch() {
    update("\"epoch\" = \"epoch\" + 1");
  }

  private void update(String assignments) {
    session.execute("UPDATE " + table.sibling(TABLE) + " SET " + assignments + where());
  }

  private String where() {
    return " WHERE \"project\" = "
        + table.literal(project)
        + " AND \"target\" = "
        + table.literal(table.simpleName());
  }
}
