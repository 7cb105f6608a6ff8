package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.WaitNotices;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the shards of a load on several connections at once.
 *
 * <p>No shard commits until all of them have written their rows. So a row that the target refuses
 * leaves the target unchanged, and only a crash between the commits can leave a part of the load.
 * Shards can also get in each other's way, as when two rows swap a unique value or one row refers
 * to another. After any failure, the shards that are left are therefore published in one
 * transaction, whose error is the one that counts.
 *
 * @param connect opens another connection to the target
 */
record ShardedPublisher(
    TargetConnection target,
    Function<WriteSpec, TargetConnection> connect,
    SinkLoad load,
    ShardLayout layout) {
  /**
   * The server cannot see a deadlock with a shard that is waiting to commit, so waits are short.
   */
  private static final int LOCK_WAIT_SECONDS = 5;

  /** Returns when every shard has published. */
  void publish(List<StagingReceipt> receipts) {
    ShardLedgers ledgers = new ShardLedgers(target.ledger());
    List<Integer> waiting = ledgers.waiting(load, layout);
    ledgers.requirePublishedRows(layout);
    if (waiting.isEmpty()) {
      return;
    }
    ShardWriter writer = new ShardWriter(target, load, layout);
    List<List<StagingReceipt>> divided = writer.divide(receipts);
    Throwable failure = null;
    if (waiting.size() > 1 && waiting.size() <= ShardableStage.connections(target.write())) {
      target.session().drop();
      failure = publishAtOnce(waiting, divided);
    }
    for (waiting = ledgers.waiting(load, layout);
        !waiting.isEmpty();
        waiting = ledgers.waiting(load, layout)) {
      List<Integer> rest = waiting;
      target.withSwapIfNeeded(
          load,
          swaps -> {
            writer.publish(rest, divided, swaps, () -> {});
            return rest;
          });
      if (failure != null) {
        WaitNotices.listener().accept(joinedWarning(failure));
      }
    }
  }

  /** Returns the first failure, if there is one. */
  private @Nullable Throwable publishAtOnce(
      List<Integer> shards, List<List<StagingReceipt>> receipts) {
    CommitBarrier barrier = new CommitBarrier(shards);
    Consumer<Problem> notices = WaitNotices.listener();
    List<CompletableFuture<Boolean>> threads = new ArrayList<>();
    for (int shard : shards) {
      threads.add(
          CompletableFuture.supplyAsync(
              () -> WaitNotices.sendTo(notices, () -> publishOne(shard, receipts, barrier)),
              work -> new Thread(work, "tidemark-shard-" + shard).start()));
    }
    threads.forEach(CompletableFuture::join);
    return barrier.firstFailure();
  }

  private boolean publishOne(
      int shard, List<List<StagingReceipt>> receipts, CommitBarrier barrier) {
    try (TargetConnection own = connect.apply(settingsOfShard())) {
      ((ShardableStage) own.stage()).lockOnlyMatchedRows(load);
      new ShardWriter(own, load, layout)
          .publish(List.of(shard), receipts, false, () -> barrier.await(shard, own.session()));
      barrier.leave(shard, null);
      return true;
    } catch (RuntimeException | Error e) {
      barrier.leave(shard, e);
      return false;
    }
  }

  private WriteSpec settingsOfShard() {
    WriteSpec write = target.write();
    ConnectionSpec connection = write.connection();
    return new WriteSpec(
        connection.withOptions(connection.options().with(Timeouts.LOCK, LOCK_WAIT_SECONDS)),
        write.entity(),
        write.options().with(ShardableStage.PUBLISH_CONNECTIONS, 1),
        write.project());
  }

  private Problem joinedWarning(Throwable failure) {
    String why =
        failure instanceof TidemarkException known ? known.problem().what() : failure.getMessage();
    return new Problem(
        ErrorCode.SHARDS_JOINED,
        "a commit to "
            + target.write().key()
            + " was finished on one connection, because a shard failed: "
            + why,
        target.write().place(),
        "none is needed, as each row arrived once. If it happens on every run, the shards are in"
            + " each other's way through a constraint or a trigger: remove 'publish_connections'");
  }
}
