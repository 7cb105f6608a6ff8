package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.mysql.BinlogStatement.Effect;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads the DDL in the binlog before the rows, for tables whose columns have changed. A row that
 * was logged before its column was renamed can then be delivered under the new name.
 */
final class DdlLookahead implements BinlogPositionTracker.EventHandler {
  private final Map<BinlogTableTracker, TableColumns> tables = new LinkedHashMap<>();
  private final ServerValueFormatter server;

  DdlLookahead(List<BinlogTableTracker> changed, ServerValueFormatter server) {
    this.server = server;
    changed.forEach(table -> tables.put(table, table.history().current()));
  }

  @Override
  public void handle(BinlogPositionTracker.BinlogEvent event) {
    if (event.type() == BinlogPositionTracker.QUERY) {
      BinlogStatement statement = BinlogStatement.read(event.body(), false, server);
      tables.replaceAll(
          (table, columns) ->
              table.wants(event) && table.effectOf(statement) == Effect.ALTERS
                  ? new AlterTableParser(columns, statement).after()
                  : columns);
    }
  }

  /** Tells each table what its columns will be. */
  void finish() {
    tables.forEach((table, columns) -> table.history().setColumnsAtEnd(columns));
  }
}
