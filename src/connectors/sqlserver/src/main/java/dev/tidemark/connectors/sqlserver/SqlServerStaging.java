package dev.tidemark.connectors.sqlserver;

import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import com.microsoft.sqlserver.jdbc.SQLServerConnection;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.ShardableStage;
import dev.tidemark.connectors.jdbc.StagingTable;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Stages rows by bulk copy into a heap, which several splits can fill at once even under a table
 * lock.
 */
final class SqlServerStaging extends StagingTable implements ShardableStage {
  static final Option<Boolean> TABLOCK =
      Option.of(
              "tablock",
              OptionType.FLAG,
              "Whether bulk copy locks the stage table, which lets the server log less.")
          .orElse(true);

  private final SqlServerTargetTable table;
  private final boolean locks;
  private final int timeoutSeconds;

  SqlServerStaging(
      JdbcSession session, SqlServerTargetTable table, WriteSpec write, int timeoutSeconds) {
    super(session, table, write.project());
    this.table = table;
    this.timeoutSeconds = timeoutSeconds;
    locks = write.options().get(TABLOCK);
  }

  @Override
  public String hash(String value, boolean isText) {
    String folded = isText ? "LOWER(RTRIM(" + value + "))" : value;
    return "CAST(SUBSTRING(HASHBYTES('SHA2_256', CAST("
        + folded
        + " AS varbinary(900))), 1, 3) AS int)";
  }

  @Override
  protected List<String> tables() {
    return TSql.tables(
        session,
        "schema_id = SCHEMA_ID("
            + TSql.text(table.schema)
            + ") AND name LIKE 'tidemark[_]stage[_]%'");
  }

  @Override
  public String open(SinkLoad load, List<StagingReceipt> receipts) {
    String stage = super.open(load, receipts);
    Schema key = load.primaryKey();
    // A change log deletes a key before changing its spelling, so its changes need no check.
    for (Column column : load.key().columns()) {
      if (!load.hasLogChanges() && column.sqlIn(SqlServerConnector.NAME).isPresent()) {
        requireOneSpelling(stage, load.key(), column, table.typeOf(column, key));
      }
    }
    return stage;
  }

  /** Two keys that are equal under their collation would both match one row of the target. */
  private void requireOneSpelling(String stage, Schema key, Column column, String stagedType) {
    SqlServerType type = SqlServerType.parse(stagedType);
    if (type.collation().isEmpty()) {
      return;
    }
    String name = Identifiers.quote(column.name());
    String query =
        Strings.format(
            "SELECT %1$s FROM %2$s GROUP BY %3$s HAVING MIN(%4$s) <> MAX(%4$s)",
            name, stage, Identifiers.quoteAll(key.names()), type.exact(name));
    Optional<String> value = session.first(table.limitOne(query));
    if (value.isPresent()) {
      throw new TidemarkException(
          ErrorCode.BAD_KEY,
          Strings.format(
              "the merge key %s holds %s in spellings that %s treats as equal",
              Problem.quote(column.name()), Problem.quote(value.get()), type.collation()),
          "give them one spelling in the SQL, as with lower(rtrim(...)), or COLLATE the column in"
              + " the read's 'query' to tell them apart");
    }
  }

  @Override
  protected Bulk bulk(String quotedName, Schema columns) {
    return new BulkCopy(quotedName);
  }

  /** Each batch is one bulk copy, which commits by itself. */
  private final class BulkCopy implements Bulk {
    private final String destination;
    private List<SqlServerType> types = List.of();

    BulkCopy(String destination) {
      this.destination = destination;
    }

    @Override
    public void write(Batch batch) {
      if (types.isEmpty()) {
        types =
            TSql.describe(session, "SELECT * FROM " + destination).stream()
                .map(Map.Entry::getValue)
                .toList();
      }
      BulkCopyRows rows = new BulkCopyRows(batch, types);
      try (SQLServerBulkCopy copy =
          new SQLServerBulkCopy(session.connection().unwrap(SQLServerConnection.class))) {
        SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
        options.setTableLock(locks);
        options.setKeepNulls(true);
        options.setBulkCopyTimeout(timeoutSeconds);
        copy.setBulkCopyOptions(options);
        copy.setDestinationTableName(destination);
        copy.writeToServer(rows);
      } catch (SQLException e) {
        // The connection may be left in the middle of a message.
        session.abort();
        throw session.explain(e);
      }
    }
  }
}
