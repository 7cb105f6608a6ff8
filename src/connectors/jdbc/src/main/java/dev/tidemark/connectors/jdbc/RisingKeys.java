package dev.tidemark.connectors.jdbc;

import java.util.Optional;

/**
 * The staged rows whose integer key is above every key of the target, as new rows' keys usually
 * are. They are known to be new without a lookup in the target.
 *
 * @param isAbove the condition that a staged row is one of them
 */
record RisingKeys(StageTransfer transfer, String isAbove, long rows) {
  /** Empty unless the merge is large, and its key is the target's primary key. Call this first. */
  static Optional<RisingKeys> find(StageTransfer transfer) {
    if (!transfer.isLarge()
        || transfer.writes.mustVerify()
        || !transfer.hasMergeKeyAsPrimaryKey()) {
      return Optional.empty();
    }
    SqlTemplate sql = transfer.sql();
    TargetColumn key = transfer.leadingIntegerKey().orElse(null);
    String highest =
        key == null
            ? ""
            : transfer.session.value(sql.of("SELECT max({}) FROM {target}", key.quoted()));
    if (key == null
        || highest.isEmpty()
        || transfer.keys.stream().anyMatch(TargetColumn::needsCast)) {
      return Optional.empty();
    }
    String isAbove = sql.of("s.{} > {} AND {isUpsert}", key.stagedQuoted(), highest);
    long rows = transfer.writes.count(sql.of("{stage} s WHERE {}", isAbove));
    return Optional.of(new RisingKeys(transfer, isAbove, rows));
  }

  long insert() {
    return rows == 0
        ? 0
        : transfer.writes.insertNew(
            transfer.writable(transfer.columns), transfer.staged + " s WHERE " + isAbove);
  }
}
