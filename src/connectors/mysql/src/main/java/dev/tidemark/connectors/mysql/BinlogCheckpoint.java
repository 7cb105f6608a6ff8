package dev.tidemark.connectors.mysql;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What was so at a position in the binlog. It is stored with the position. The fields that can be
 * null are missing from what earlier releases stored.
 *
 * @param file that the position is in, by which a binlog that was started again is known
 * @param charset the table's default
 * @param lastEvent the event that ends at the position, if it was read
 * @param cascades the tables whose changes can reach this one through foreign keys
 * @param replicated how far the server had applied another's changes, if it does not log those
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
record BinlogCheckpoint(
    FileOrigin file,
    List<MySqlColumn> columns,
    @Nullable String charset,
    @Nullable EventDigest lastEvent,
    @Nullable List<CascadeSource> cascades,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String replicated) {
  /** A file, and when and by which server it was started. */
  record FileOrigin(long number, long created, long server) {}

  /** An event's length and CRC-32. They cover its time, its server and its transaction's number. */
  record EventDigest(int bytes, long checksum) {}

  /** Earlier releases stored only names and types, so the rest is taken from the table as it is. */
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
