package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a database table. The table's rows and its ledger change in one transaction, unless the
 * sink has {@link ShardableStage#PUBLISH_CONNECTIONS}.
 */
public final class TableSink implements Sink {
  private final TargetConnection target;
  private final @Nullable Function<WriteSpec, TargetConnection> connect;
  private final WriteSpec write;
  private final TargetTable table;
  private final StagingArea stage;
  private final TableLedger ledger;
  private final WriteErrorAdvice advice;

  /** Creates a sink that always publishes in one transaction. */
  TableSink(TargetConnection target) {
    this(target, null);
  }

  private TableSink(
      TargetConnection target, @Nullable Function<WriteSpec, TargetConnection> connect) {
    this.target = target;
    this.connect = connect;
    write = target.write();
    table = target.table();
    stage = target.stage();
    if (table.simpleName().toLowerCase(Locale.ROOT).startsWith("tidemark_")) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "tables named tidemark_... are Tidemark's own",
          write.place(),
          "choose another name for " + write.key());
    }
    ledger = target.ledger();
    advice = new WriteErrorAdvice(table, write);
  }

  /**
   * Creates a sink that can publish in shards. Each connection must have a {@link ShardableStage}.
   */
  public static TableSink withShards(
      WriteSpec write, Function<WriteSpec, TargetConnection> connect) {
    if (write.strategy() != WriteStrategy.MERGE && write.strategy() != WriteStrategy.APPEND) {
      write
          .options()
          .refuse("to the strategies 'merge' and 'append'", ShardableStage.PUBLISH_CONNECTIONS);
    }
    return new TableSink(connect.apply(write), connect);
  }

  @Override
  public SinkLedger ledger() {
    return advice.withAdvice(ledger::readAgainstTable);
  }

  @Override
  public List<Problem> check(SinkLoad load) {
    return advice.withAdvice(
        () -> {
          table.checkNames(load.staged().plus(StagingArea.TAG_COLUMN));
          return target.schemaUpdater(load).check();
        });
  }

  @Override
  public void checkAccess() {
    List<String> grants = table.missingGrants(write);
    if (!grants.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.WRITE_FAILED,
          "the user lacks grants that writing " + write.key() + " needs",
          write.place(),
          WriteErrorAdvice.grant(grants));
    }
  }

  @Override
  public void prepare(SinkLoad load) {
    advice.withAdvice(
        () -> {
          stage.prepare(load);
          return load;
        });
  }

  @Override
  public StagingWriter stage(SinkLoad load, int split) {
    return stage.writer(load, split);
  }

  @Override
  public RowCounts publish(SinkLoad load, List<StagingReceipt> receipts, String position) {
    return advice.withAdvice(() -> publishAndDiscard(load, receipts, position));
  }

  private RowCounts publishAndDiscard(
      SinkLoad load, List<StagingReceipt> receipts, String position) {
    if (table.commitsOnDdl()) {
      target.updateSchemaFirst(load);
    }
    FirstStep first =
        target.withSwapIfNeeded(load, swaps -> commitOrDivide(load, receipts, position, swaps));
    RowCounts counts =
        first instanceof Divided divided
            ? publishShards(load, receipts, position, divided.layout())
            : ((Committed) first).counts();
    stage.discard(load);
    return counts;
  }

  /** What the first transaction of a publish has done. */
  private sealed interface FirstStep {}

  private record Committed(RowCounts counts) implements FirstStep {}

  private record Divided(ShardLayout layout) implements FirstStep {}

  private FirstStep commitOrDivide(
      SinkLoad load, List<StagingReceipt> receipts, String position, boolean swaps) {
    // A failed transaction closes its connection, so each attempt must preload again.
    stage.preload(load, receipts);
    return target.transaction(
        () -> {
          SinkLedger before = ledger.lock();
          if (before.hasPublished(load)) {
            return new Committed(before.counts());
          }
          before.requireEpochOf(load);
          Optional<ShardLayout> layout =
              shardLedgers()
                  .flatMap(shards -> shards.layoutToPublish(load))
                  .or(() -> divide(load, receipts));
          if (layout.isPresent()) {
            return new Divided(layout.get());
          }
          RowCounts changed =
              new StagePublisher(target.schemaUpdater(load), stage).apply(receipts, swaps);
          ledger.commit(load, position, changed);
          return new Committed(changed);
        });
  }

  /** A load that was divided stays divided, even if the setting has since been removed. */
  private Optional<ShardLedgers> shardLedgers() {
    return connect == null ? Optional.empty() : Optional.of(new ShardLedgers(ledger));
  }

  private Optional<ShardLayout> divide(SinkLoad load, List<StagingReceipt> receipts) {
    if (connect == null || !(stage instanceof ShardableStage shardable)) {
      return Optional.empty();
    }
    TargetSchemaUpdater schemaUpdater = target.schemaUpdater(load);
    Optional<ShardLayout> layout =
        ShardLayout.choose(schemaUpdater, StagingReceipt.totalRows(receipts));
    if (layout.isPresent()) {
      if (!table.commitsOnDdl()) {
        schemaUpdater.createOrAlter(false);
      }
      shardable.makeDurable(load);
      new ShardLedgers(ledger).assign(load, layout.get());
    }
    return layout;
  }

  private RowCounts publishShards(
      SinkLoad load, List<StagingReceipt> receipts, String position, ShardLayout layout) {
    new ShardedPublisher(target, requireNonNull(connect), load, layout).publish(receipts);
    return target.transaction(
        () -> {
          SinkLedger before = ledger.lock();
          if (before.hasPublished(load)) {
            return before.counts();
          }
          before.requireEpochOf(load);
          ShardLedgers shards = new ShardLedgers(ledger);
          RowCounts total = shards.total(layout);
          shards.clear(layout);
          ledger.commit(load, position, total);
          return total;
        });
  }

  @Override
  public Optional<RowCounts> abandon(SinkLoad load) {
    return advice.withAdvice(() -> fenceAndDiscard(load));
  }

  private Optional<RowCounts> fenceAndDiscard(SinkLoad load) {
    if (table.commitsOnDdl()) {
      ledger.create();
    }
    Optional<RowCounts> published =
        target.transaction(
            () -> {
              SinkLedger before = ledger.lock();
              if (before.epoch() == load.epoch()) {
                shardLedgers()
                    .flatMap(shards -> shards.layoutOf(load))
                    .ifPresent(layout -> new ShardLedgers(ledger).abandon(load, layout));
                ledger.raiseEpoch();
              }
              return before.hasPublished(load) ? Optional.of(before.counts()) : Optional.empty();
            });
    stage.discard(load);
    return published;
  }

  @Override
  public void removeStaging() {
    stage.sweep();
  }

  @Override
  public void close() {
    target.close();
  }
}
