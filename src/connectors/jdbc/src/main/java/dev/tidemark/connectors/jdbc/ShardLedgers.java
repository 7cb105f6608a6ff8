package dev.tidemark.connectors.jdbc;

import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads and writes the ledger rows of a sink's shards. Each row fences its shard as the sink's own
 * row fences a whole commit. While a shard waits, its row has the load's commit and epoch.
 * Publishing raises that epoch. When the commit is finished or abandoned, the rows are cleared.
 */
record ShardLedgers(TableLedger sink) {
  /** The shards of a load, if it has been divided. The caller has locked the sink's row. */
  Optional<ShardLayout> layoutOf(SinkLoad load) {
    return Optional.of(sink.ofShard(0).read())
        .filter(first -> load.commit().equals(first.lastCommit()))
        .map(first -> ShardLayout.fromJson(first.position()));
  }

  /** The same before publishing. An unfinished commit that no state knows of is abandoned first. */
  Optional<ShardLayout> layoutToPublish(SinkLoad load) {
    SinkLedger first = sink.ofShard(0).read();
    String commit = first.lastCommit();
    if (commit == null) {
      return Optional.empty();
    }
    ShardLayout layout = ShardLayout.fromJson(first.position());
    if (commit.equals(load.commit())) {
      return Optional.of(layout);
    }
    stop(load, layout, commit, "restore the state that holds that commit");
    return Optional.empty();
  }

  /** Makes every shard wait for a load. The caller has locked the sink's row. */
  void assign(SinkLoad load, ShardLayout layout) {
    all(layout)
        .forEach(
            shard -> {
              shard.lock();
              shard.set(load.epoch(), load.commit(), layout.toJson(), RowCounts.NONE);
            });
  }

  /** The numbers of the shards that have not published. */
  List<Integer> waiting(SinkLoad load, ShardLayout layout) {
    return IntStream.range(0, layout.shards())
        .filter(shard -> isWaiting(sink.ofShard(shard).read(), load))
        .boxed()
        .toList();
  }

  /** Locks the rows of some shards, and returns whether all of them are still waiting. */
  boolean lock(SinkLoad load, List<Integer> shards) {
    return shards.stream().allMatch(shard -> isWaiting(sink.ofShard(shard).lock(), load));
  }

  private static boolean isWaiting(SinkLedger shard, SinkLoad load) {
    if (!load.commit().equals(shard.lastCommit())) {
      throw SinkLedger.overtaken();
    }
    return shard.epoch() == load.epoch();
  }

  /** Records that some shards have published together. The first one gets the counts of all. */
  void markPublished(SinkLoad load, ShardLayout layout, List<Integer> shards, RowCounts counts) {
    for (int shard : shards) {
      RowCounts own = shard == shards.get(0) ? counts : RowCounts.NONE;
      sink.ofShard(shard).set(load.epoch() + 1, load.commit(), layout.toJson(), own);
    }
  }

  /** Refuses to add the remaining shards to a table that has lost the rows of the others. */
  void requirePublishedRows(ShardLayout layout) {
    if (total(layout).inserted() > 0 && !sink.targetHasRows()) {
      throw StagedFile.rowsLost("the table was emptied after some shards had published");
    }
  }

  RowCounts total(ShardLayout layout) {
    return all(layout).map(shard -> shard.read().counts()).reduce(RowCounts.NONE, RowCounts::plus);
  }

  void abandon(SinkLoad load, ShardLayout layout) {
    stop(load, layout, load.commit(), "remove the cause and run again, which publishes the rest");
  }

  /**
   * Stops the shards that are still waiting. All the commit's rows are then loaded again, so this
   * is refused if it would append some of them twice.
   */
  private void stop(SinkLoad load, ShardLayout layout, String commit, String fix) {
    List<SinkLedger> shards = all(layout).map(TableLedger::lock).toList();
    boolean hasPublished = shards.stream().anyMatch(SinkLedger::leftRows);
    if (hasPublished && load.merge() == null && !load.empties() && sink.targetHasRows()) {
      throw new TidemarkException(
          ErrorCode.PARTLY_PUBLISHED,
          sink.table().name()
              + " has only some shards of the commit "
              + commit
              + ", and loading those rows again would double them",
          fix + "; or empty the table, and run with --full-refresh");
    }
    clear(layout);
  }

  void clear(ShardLayout layout) {
    all(layout).forEach(shard -> shard.set(0, "", "{}", RowCounts.NONE));
  }

  private Stream<TableLedger> all(ShardLayout layout) {
    return IntStream.range(0, layout.shards()).mapToObj(sink::ofShard);
  }
}
