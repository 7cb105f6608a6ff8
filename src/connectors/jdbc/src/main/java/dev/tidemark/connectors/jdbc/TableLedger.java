package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads and writes a sink's row in {@code tidemark_commits}, in the schema of the sink's table.
 *
 * @param target the row's name: the table's, or that of one of its shards
 */
record TableLedger(JdbcSession session, TargetTable table, String project, String target) {
  private static final String TABLE = "tidemark_commits";

  private static final String WHERE_KEY = " WHERE \"project\" = ? AND \"target\" = ?";
  private static final List<String> NUMBERS =
      List.of("format", "epoch", "inserted", "updated", "deleted", "superseded");
  private static final Schema KEY =
      Schema.of(Column.of("project", DataType.TEXT), Column.of("target", DataType.TEXT));

  /**
   * The prefix of {@code position} when a commit wrote no rows but the table was not empty. This is
   * not a separate column, because only the ledger's owner may add a column.
   */
  private static final String HAD_ROWS = "{\".hadRows\":true";

  private record Entry(SinkLedger ledger, boolean hadRows) {}

  /** No sink's table may start with {@code tidemark_}, so this row is no other sink's. */
  TableLedger ofShard(int shard) {
    return new TableLedger(session, table, project, "tidemark_shard_" + shard + "/" + target);
  }

  private boolean exists() {
    return table.exists(TABLE);
  }

  /** Creates the schema and the ledger if they are missing. */
  void create() {
    if (exists()) {
      return;
    }
    table.createSchema();
    Schema columns = KEY;
    for (String number : NUMBERS) {
      columns = columns.plus(Column.of(number, DataType.of(TypeKind.BIGINT)));
    }
    columns =
        columns
            .plus(Column.of("last_commit", DataType.TEXT))
            .plus(Column.of("position", DataType.TEXT));
    try {
      // Creating the schema may have waited for another sink, which has since created the ledger.
      if (!exists()) {
        session.execute(table.create(table.sibling(TABLE), columns, KEY));
      }
    } catch (TidemarkException e) {
      if (!table.commitsOnDdl() || !exists()) {
        throw e;
      }
    }
  }

  SinkLedger read() {
    return find().map(Entry::ledger).orElse(SinkLedger.EMPTY);
  }

  /** Reads the ledger, without its last commit if the table has since been dropped or emptied. */
  SinkLedger readAgainstTable() {
    Entry entry =
        (exists() ? find() : Optional.<Entry>empty()).orElse(new Entry(SinkLedger.EMPTY, false));
    boolean gone = !table.exists(table.simpleName()) || (entry.hadRows() && !tableHasRows());
    return gone ? entry.ledger().withoutRows() : entry.ledger();
  }

  boolean targetHasRows() {
    return table.exists(table.simpleName()) && tableHasRows();
  }

  private boolean tableHasRows() {
    return session.hasRows(table.limitOne("SELECT 1 FROM " + table.name()));
  }

  private Optional<Entry> find() {
    String columns = Identifiers.quoteAll(NUMBERS) + ", \"last_commit\", \"position\"";
    String query = "SELECT " + columns + " FROM " + table.sibling(TABLE) + WHERE_KEY;
    return session.rows(query, key()).stream().findFirst().map(this::parse);
  }

  private Entry parse(List<String> row) {
    long[] numbers = row.subList(0, NUMBERS.size()).stream().mapToLong(Long::parseLong).toArray();
    SinkLedger.requireFormat(numbers[0], table.sibling(TABLE));
    String position = row.get(7);
    boolean isMarked = position.startsWith(HAD_ROWS);
    SinkLedger ledger =
        new SinkLedger(
            numbers[1],
            row.get(6).isEmpty() ? null : row.get(6),
            isMarked
                ? "{" + position.substring(HAD_ROWS.length()).replaceFirst("^,", "")
                : position,
            new RowCounts(numbers[2], numbers[3], numbers[4], numbers[5]));
    return new Entry(ledger, isMarked || ledger.leftRows());
  }

  /**
   * Reads the row, and locks it until the transaction ends. If two runs both find no row, the
   * primary key lets only one of them insert it.
   */
  SinkLedger lock() {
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
              + ", \"position\") VALUES (?, ?, "
              + SinkLedger.FORMAT
              + ", 0, 0, 0, 0, 0, '{}')",
          key());
    }
    update("\"epoch\" = \"epoch\"");
    return read();
  }

  void commit(SinkLoad load, String position, RowCounts counts) {
    String stored =
        counts.inserted() + counts.updated() == 0 && tableHasRows()
            ? HAD_ROWS + (position.equals("{}") ? "" : ",") + position.substring(1)
            : position;
    set(load.epoch() + 1, load.commit(), stored, counts);
  }

  /** Replaces all the values of a row that the caller has locked. */
  void set(long epoch, String commit, String position, RowCounts counts) {
    update(
        Strings.format(
            "\"epoch\" = %d, \"last_commit\" = ?, \"position\" = ?, \"inserted\" = %d,"
                + " \"updated\" = %d, \"deleted\" = %d, \"superseded\" = %d",
            epoch, counts.inserted(), counts.updated(), counts.deleted(), counts.superseded()),
        commit,
        position);
  }

  void raiseEpoch() {
    update("\"epoch\" = \"epoch\" + 1");
  }

  private void update(String assignments, String... values) {
    session.execute(
        "UPDATE " + table.sibling(TABLE) + " SET " + assignments + WHERE_KEY,
        Stream.concat(Stream.of(values), key().stream()).toList());
  }

  private List<String> key() {
    return List.of(project, target);
  }
}
