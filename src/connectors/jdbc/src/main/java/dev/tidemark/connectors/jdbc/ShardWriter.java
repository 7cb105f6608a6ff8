package dev.tidemark.connectors.jdbc;

import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.type.Identifiers;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Publishes some of the shards of a load in one transaction. */
record ShardWriter(TargetConnection target, SinkLoad load, ShardLayout layout) {
  private ShardableStage stage() {
    return (ShardableStage) target.stage();
  }

  private String shardOfRow() {
    return layout.shardOfRow(load, target.table(), stage());
  }

  /**
   * Checks that the stage has exactly the rows of these receipts, and divides the receipts.
   *
   * @return for each shard, receipts that count only its own rows
   */
  List<List<StagingReceipt>> divide(List<StagingReceipt> receipts) {
    if (!target.table().exists(stage().simpleName(load))) {
      throw StagedFile.rowsLost("the stage table is gone");
    }
    String query =
        Strings.format(
            "SELECT attempt, shard, count(*) FROM (SELECT FLOOR(%s / %s) AS attempt, %s AS shard"
                + " FROM %s) tags GROUP BY attempt, shard",
            Identifiers.quote(StagingArea.TAG),
            1L << StagingArea.ROW_BITS,
            shardOfRow(),
            stage().name(load));
    Map<Long, long[]> rowsByAttempt = new HashMap<>();
    for (List<String> row : target.session().rows(query)) {
      long attempt = new BigDecimal(row.get(0)).longValueExact();
      long[] rows = rowsByAttempt.computeIfAbsent(attempt, absent -> new long[layout.shards()]);
      rows[new BigDecimal(row.get(1)).intValueExact()] = Long.parseLong(row.get(2));
    }
    List<List<StagingReceipt>> byShard = new ArrayList<>();
    IntStream.range(0, layout.shards()).forEach(shard -> byShard.add(new ArrayList<>()));
    for (StagingReceipt receipt : receipts) {
      long[] rows =
          rowsByAttempt.getOrDefault(Long.valueOf(receipt.location()), new long[layout.shards()]);
      StagingTable.requireRows(receipt, LongStream.of(rows).sum());
      for (int shard = 0; shard < rows.length; shard++) {
        byShard
            .get(shard)
            .add(new StagingReceipt(receipt.split(), receipt.location(), rows[shard], 0));
      }
    }
    return byShard;
  }

  /**
   * Does nothing if another attempt has published one of the shards meanwhile.
   *
   * @param receipts the result of {@link #divide}
   * @param beforeCommit runs when nothing but the ledger is left to write; it may throw to roll
   *     back
   */
  void publish(
      List<Integer> shards,
      List<List<StagingReceipt>> receipts,
      boolean swaps,
      Runnable beforeCommit) {
    // A merge changes the stage that it reads, so each attempt works on a copy of its own rows.
    SinkLoad part = load.withCommit(load.commit() + " " + UUID.randomUUID());
    stage().prepare(part);
    target
        .session()
        .execute(
            Strings.format(
                "INSERT INTO %s SELECT * FROM %s WHERE %s IN (%s)",
                stage().name(part),
                stage().name(load),
                shardOfRow(),
                Strings.list(shards, String::valueOf)));
    ShardLedgers ledgers = new ShardLedgers(target.ledger());
    target.transaction(
        () -> {
          if (!ledgers.lock(load, shards)) {
            return false;
          }
          RowCounts counts =
              new StagePublisher(target.schemaUpdater(part), stage())
                  .apply(joined(shards, receipts), swaps);
          stage().checkDeferredConstraints();
          beforeCommit.run();
          ledgers.markPublished(load, layout, shards, counts);
          return true;
        });
    // After a failure, the copy is removed with the sink's other stages.
    stage().discard(part);
  }

  private static List<StagingReceipt> joined(
      List<Integer> shards, List<List<StagingReceipt>> receipts) {
    List<StagingReceipt> all = new ArrayList<>();
    for (int i = 0; i < receipts.get(0).size(); i++) {
      StagingReceipt first = receipts.get(0).get(i);
      long rows = 0;
      for (int shard : shards) {
        rows += receipts.get(shard).get(i).rows();
      }
      all.add(new StagingReceipt(first.split(), first.location(), rows, 0));
    }
    return all;
  }
}
