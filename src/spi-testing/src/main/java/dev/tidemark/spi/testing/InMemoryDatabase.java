package dev.tidemark.spi.testing;

import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Schema;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A database in this JVM's memory, for {@link InMemoryConnector}. It has tables, transactions, a
 * clock and a change log, and it is thread-safe.
 *
 * <p>A row is written as in {@link SampleBatches#of}: its values as text, with a bar between them.
 *
 * <pre>{@code
 * try (InMemoryDatabase database = new InMemoryDatabase()) {
 *   database.createTable("t", SampleBatches.schema(List.of("bigint", "varchar")), "c0");
 *   database.begin().put("t", "1|a", "2|NULL").commit();
 *   Source source = new ConnectorUnderTest(folder, database.settings()).source("");
 * }
 * }</pre>
 */
public final class InMemoryDatabase implements AutoCloseable {
  private static final Map<String, InMemoryDatabase> OPEN = new ConcurrentHashMap<>();

  // The connector's classes use these fields while they hold this object's lock.
  final Map<String, InMemoryTable> tables = new HashMap<>();
  final Map<String, SinkLedger> ledgers = new HashMap<>();

  /** The staged rows of each table, by the location in their receipt. */
  final Map<String, Map<String, List<InMemoryRow>>> staging = new HashMap<>();

  /** Every transaction that was committed. The first one ends at position 1. */
  final List<InMemoryChangeLog.Commit> log = new ArrayList<>();

  /** The position of the replication slot; null if there is no slot. */
  @Nullable CursorValue slot;

  final Set<Source.Transaction> openTransactions = new HashSet<>();
  final String name = "db-" + UUID.randomUUID();
  private volatile Clock clock = Clock.systemUTC();

  /** Opens an empty database, which connections can reach until it is closed. */
  public InMemoryDatabase() {
    OPEN.put(name, this);
  }

  static InMemoryDatabase named(String name) {
    InMemoryDatabase database = OPEN.get(name);
    if (database == null) {
      throw new TidemarkException(
          ErrorCode.CONNECTION_FAILED,
          "no in-memory database named " + Problem.quote(name) + " is open",
          "use the settings of a database that is not closed");
    }
    return database;
  }

  /** The settings of a connection to this database, on one line of YAML. */
  public String settings() {
    return "connector: memory, database: " + name;
  }

  /** Stops the database's clock at a time. Until then, it follows the system's clock. */
  public void setTime(Instant time) {
    clock = Clock.fixed(time, ZoneOffset.UTC);
  }

  /** Creates an empty table, in place of any table with that name. */
  public synchronized void createTable(String table, Schema columns, String... primaryKey) {
    tables.put(table, new InMemoryTable(columns, List.of(primaryKey), List.of()));
  }

  /** The committed rows of a table, oldest first; none if there is no such table. */
  public synchronized List<String> rows(String table) {
    InMemoryTable found = tables.get(table);
    return found == null
        ? List.of()
        : SampleBatches.text(InMemoryRow.toBatch(found.columns(), found.rows()));
  }

  /** Whether a sink has staged rows that were neither published nor removed. */
  public synchronized boolean hasStagedRows() {
    return staging.values().stream().anyMatch(attempts -> !attempts.isEmpty());
  }

  /** Starts a transaction. Sources list it as open, and see none of its changes, until it ends. */
  public synchronized Transaction begin() {
    Source.Transaction id = new Source.Transaction(UUID.randomUUID().toString(), null);
    openTransactions.add(id);
    return new Transaction(id);
  }

  @Override
  public void close() {
    OPEN.remove(name);
  }

  Instant now() {
    return clock.instant();
  }

  synchronized InMemoryTable table(String table) {
    InMemoryTable found = tables.get(table);
    if (found == null) {
      throw new TidemarkException(
          ErrorCode.MISSING_ENTITY,
          "the database has no table " + Problem.quote(table),
          NameSuggestions.among(table, tables.keySet()));
    }
    return found;
  }

  private synchronized void end(Source.Transaction id, List<InMemoryTable.Change> changes) {
    if (!openTransactions.remove(id)) {
      throw new IllegalStateException("the transaction has already ended");
    }
    if (!changes.isEmpty()) {
      tables.replaceAll(
          (key, table) ->
              table.after(changes.stream().filter(change -> change.table().equals(key)).toList()));
      log.add(new InMemoryChangeLog.Commit(now(), List.copyOf(changes)));
    }
  }

  /** Changes that become visible together. It takes no locks, so the last commit of a key wins. */
  public final class Transaction {
    private final Source.Transaction id;
    private final List<InMemoryTable.Change> changes = new ArrayList<>();

    private Transaction(Source.Transaction id) {
      this.id = id;
    }

    /** Inserts rows. Each one replaces the row that has the same primary key, if there is one. */
    public Transaction put(String table, String... rows) {
      return add(table, ChangeKind.UPSERT, SampleBatches.of(table(table).columns(), rows));
    }

    /** Deletes the rows with these primary keys, each of which is written like a row. */
    public Transaction delete(String table, String... keys) {
      return add(table, ChangeKind.DELETE, SampleBatches.of(table(table).keyColumns(), keys));
    }

    /** Deletes every row of a table. */
    public Transaction truncate(String table) {
      changes.add(new InMemoryTable.Change(table, ChangeKind.DELETE, null));
      return this;
    }

    /** Applies the changes, and adds them to the change log. */
    public void commit() {
      end(id, changes);
    }

    /** Ends the transaction with no effect. */
    public void rollback() {
      end(id, List.of());
    }

    private Transaction add(String table, ChangeKind kind, Batch rows) {
      InMemoryRow.allOf(rows)
          .forEach(row -> changes.add(new InMemoryTable.Change(table, kind, row)));
      return this;
    }
  }
}
