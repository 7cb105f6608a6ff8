package dev.tidemark.connectors.mysql;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is stored with a binlog position, in order to continue from it safely. Checkpoints of
 * earlier releases lack the fields that can be null.
 *
 * @param file the position's file, which reveals a binlog that was reset
 * @param charset the table's default character set
 * @param lastEvent the event that ends at the position, if it was read
 * @param cascades the tables whose changes can reach this table through foreign keys
 * @param replicated how far the server had applied replicated changes, if it does not log those
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
record BinlogCheckpoint(
    FileOrigin file,
    List<MySqlColumn> columns,
    @Nullable String charset,
    @Nullable EventDigest lastEvent,
    @Nullable List<CascadeSource> cascades,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String replicated) {
  /** Identifies a binlog file by its number, its creation time and the id of its server. */
  record FileOrigin(long number, long created, long server) {}

  /** An event's length and CRC-32. The CRC covers its time, server and transaction number. */
  record EventDigest(int bytes, long checksum) {}

  /** Earlier releases stored only names and types. The rest is then taken from {@code now}. */
  TableColumns tableColumns(TableColumns now) {
    if (charset != null) {
      return TableColumns.of(columns, charset);
    }
    List<MySqlColumn> completed = new ArrayList<>();
    for (MySqlColumn old : columns) {
      MySqlColumn current =
          now.find(old.name()).map(TableColumns.TrackedColumn::column).orElse(old);
      completed.add(current.named(old.name()).typed(old.type()));
    }
    return TableColumns.of(completed, now.charset());
  }
}
