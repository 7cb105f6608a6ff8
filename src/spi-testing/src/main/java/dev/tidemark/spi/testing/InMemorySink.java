package dev.tidemark.spi.testing;

import dev.tidemark.spi.AuditColumns;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.SchemaPolicy;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Writes an in-memory table. The database's lock makes each publish atomic with its ledger. */
record InMemorySink(InMemoryDatabase database, WriteSpec write) implements Sink {
  @Override
  public SinkLedger ledger() {
    synchronized (database) {
      SinkLedger ledger = storedLedger();
      InMemoryTable table = database.tables.get(write.entity());
      return table == null || (table.rows().isEmpty() && ledger.leftRows())
          ? ledger.withoutRows()
          : ledger;
    }
  }

  @Override
  public List<Problem> check(SinkLoad load) {
    SinkLoad.Tracking tracking = load.tracking();
    if (tracking != null && (tracking.history() || tracking.onDelete() == OnDelete.SOFT)) {
      throw new TidemarkException(
          Problem.notSupported(
              "history or a soft delete in an in-memory table",
              write.place(),
              "test with a real database"));
    }
    return List.of();
  }

  @Override
  public void prepare(SinkLoad load) {}

  @Override
  public StagingWriter stage(SinkLoad load, int split) {
    List<InMemoryRow> rows = new ArrayList<>();
    return new StagingWriter() {
      @Override
      public void write(Batch batch) {
        rows.addAll(InMemoryRow.allOf(batch));
      }

      @Override
      public StagingReceipt finish() {
        String location = load.commit() + "/" + UUID.randomUUID();
        synchronized (database) {
          staging().put(location, rows);
        }
        return new StagingReceipt(split, location, rows.size(), 0);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public RowCounts publish(SinkLoad load, List<StagingReceipt> receipts, String position) {
    synchronized (database) {
      SinkLedger ledger = storedLedger();
      if (ledger.hasPublished(load)) {
        return ledger.counts();
      }
      ledger.requireEpochOf(load);
      InMemoryTable table = targetOf(load);
      InMemoryLoadResult result = InMemoryLoadResult.of(load, table.rows(), stagedRows(receipts));
      database.tables.put(write.entity(), table.withRows(result.rows()));
      database.ledgers.put(
          write.entity(),
          new SinkLedger(load.epoch() + 1, load.commit(), position, result.counts()));
      removeStagingOf(load);
      return result.counts();
    }
  }

  @Override
  public Optional<RowCounts> abandon(SinkLoad load) {
    synchronized (database) {
      SinkLedger ledger = storedLedger();
      if (ledger.hasPublished(load)) {
        return Optional.of(ledger.counts());
      }
      if (ledger.epoch() == load.epoch()) {
        database.ledgers.put(
            write.entity(),
            new SinkLedger(
                load.epoch() + 1, ledger.lastCommit(), ledger.position(), ledger.counts()));
      }
      removeStagingOf(load);
      return Optional.empty();
    }
  }

  @Override
  public void removeStaging() {
    synchronized (database) {
      staging().clear();
    }
  }

  @Override
  public void close() {}

  /** The target as it is now, with any columns that the load adds. */
  private InMemoryTable targetOf(SinkLoad load) {
    InMemoryTable table = database.tables.get(write.entity());
    if (table == null) {
      return new InMemoryTable(load.published(), load.primaryKey().names(), List.of());
    }
    Schema added = load.published().filter(column -> table.columns().find(column.name()).isEmpty());
    if (!write.schemaPolicy().allows(SchemaPolicy.ADDITIVE)
        && !added.names().stream().allMatch(AuditColumns::isColumn)) {
      throw new TidemarkException(
          ErrorCode.SCHEMA_CHANGED,
          write.key() + " lacks the columns " + added.names(),
          "set schema_policy: 'additive'");
    }
    return new InMemoryTable(table.columns().plus(added), table.primaryKey(), table.rows());
  }

  private List<InMemoryRow> stagedRows(List<StagingReceipt> receipts) {
    List<InMemoryRow> rows = new ArrayList<>();
    for (StagingReceipt receipt :
        receipts.stream().sorted(Comparator.comparingInt(StagingReceipt::split)).toList()) {
      List<InMemoryRow> staged = staging().get(receipt.location());
      if (staged == null) {
        throw new TidemarkException(
            ErrorCode.STAGING_LOST, "the staged rows of " + write.key() + " are gone", "run again");
      }
      rows.addAll(staged);
    }
    return rows;
  }

  private SinkLedger storedLedger() {
    return database.ledgers.getOrDefault(write.entity(), SinkLedger.EMPTY);
  }

  private Map<String, List<InMemoryRow>> staging() {
    return database.staging.computeIfAbsent(write.entity(), table -> new HashMap<>());
  }

  private void removeStagingOf(SinkLoad load) {
    staging().keySet().removeIf(location -> location.startsWith(load.commit() + "/"));
  }
}
