package dev.tidemark.engine.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.commit.CommitProgress;
import dev.tidemark.engine.commit.OpenCommit;
import dev.tidemark.engine.plan.ExpectedCommit;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.SinkDelivery;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * The commit of one job as the next job sees it, while it is still being published.
 *
 * @param states the state records that the commit will leave if every sink publishes
 * @param expected what else it will leave
 * @param succeeded says, once that is known, whether the commit left exactly those
 */
record PendingCommit(
    List<EntityState> states, ExpectedCommit expected, CompletableFuture<Boolean> succeeded) {
  static PendingCommit of(CommitProgress progress) {
    OpenCommit commit = progress.commit();
    List<EntityState> states =
        commit.states().stream()
            .map(state -> state.withCommitted(requireNonNull(state.intent()).next()))
            .toList();
    Map<String, SinkLedger> ledgers = new HashMap<>();
    for (SinkDelivery delivery : commit.deliveries()) {
      SinkLoad load = delivery.load();
      ledgers.put(
          delivery.sink(),
          new SinkLedger(load.epoch() + 1, load.commit(), delivery.position(), RowCounts.NONE));
    }
    return new PendingCommit(
        states, new ExpectedCommit(ledgers, progress.notes()), new CompletableFuture<>());
  }
}
