package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Identifiers;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the keys of a table in which two rows can share a key: until the commit under a deferrable
 * key, or at any time across a parent and its INHERITS children. A sink identifies rows only by
 * key, so deleting one such row must not delete the other.
 *
 * <p>If the log cannot tell whether a row remains, the key is deleted and then looked up in the
 * source. The lookup may find a newer row, but the change that wrote that row then follows in the
 * log.
 */
final class DuplicateKeyTracker {
  private static final int LOOKUP_KEYS = 500;
  private static final int MAX_NEW_KEYS = 2000;

  /** Bounds the memory for the keys of one transaction. */
  private static final int MAX_WRITTEN_BYTES = 8 << 20;

  private static final int ENTRY_BYTES = 200;

  /** The digest of a row. Digests are comparable only under the same description of the table. */
  record RowVersion(Object description, String digest) {}

  private final CapturedTable table;
  private final ChangeConsumer consumer;
  private final boolean isInherited;

  /** For each key that this transaction wrote, the last row that was sent to the sinks. */
  private final Map<List<String>, RowVersion> written = new HashMap<>();

  private long writtenBytes;
  private final Set<List<String>> toLookUp = new LinkedHashSet<>();

  /** The keys that rows received during this pass. Past the limit, the whole table is checked. */
  private final Set<List<String>> newKeys = new HashSet<>();

  private DuplicateKeyTracker(CapturedTable table, ChangeConsumer consumer, boolean isInherited) {
    this.table = table;
    this.consumer = consumer;
    this.isInherited = isInherited;
  }

  /** Returns null for a table whose key is always unique. */
  static @Nullable DuplicateKeyTracker of(
      CapturedTable table, ChangeConsumer consumer, boolean hasChildren) {
    return !consumer.key().isEmpty() && (hasChildren || table.hasDeferrableKey())
        ? new DuplicateKeyTracker(table, consumer, hasChildren)
        : null;
  }

  /** Records that a row no longer has a key, and returns whether the sinks must delete that key. */
  boolean remove(List<String> key, Supplier<RowVersion> row) {
    RowVersion last = written.get(key);
    boolean isIncomplete = isInherited || writtenBytes > MAX_WRITTEN_BYTES;
    if (last != null && !isIncomplete && !toLookUp.contains(key)) {
      RowVersion removed = row.get();
      if (last.description().equals(removed.description()) && !last.equals(removed)) {
        return false;
      }
    }
    if (last != null || isIncomplete) {
      toLookUp.add(key);
      // After the lookup, it is not known which row the sinks have.
      written.replace(key, new RowVersion(this, ""));
    }
    return true;
  }

  /** Records a row that was sent to the sinks. {@code isNew} means that the row's key is new. */
  void write(List<String> key, Supplier<RowVersion> row, boolean isNew) {
    toLookUp.remove(key);
    if (isInherited) {
      if (isNew && newKeys.size() <= MAX_NEW_KEYS) {
        newKeys.add(key);
      }
    } else if (writtenBytes <= MAX_WRITTEN_BYTES && written.put(key, row.get()) == null) {
      writtenBytes += ENTRY_BYTES + key.stream().mapToLong(String::length).sum();
    }
  }

  /** Sends the rows that remain under deleted keys, once enough keys have been collected. */
  void lookUpIfDue(Runnable awaitVisible) {
    if (toLookUp.size() >= LOOKUP_KEYS) {
      lookUp(awaitVisible);
    }
  }

  void endTransaction(Runnable awaitVisible) {
    if (!toLookUp.isEmpty()) {
      lookUp(awaitVisible);
    }
    written.clear();
    writtenBytes = 0;
  }

  private void lookUp(Runnable awaitVisible) {
    awaitVisible.run();
    String where = where(consumer.key(), toLookUp);
    toLookUp.clear();
    try (BatchReader reader = table.select(consumer.columns(), where)) {
      reader.forEach(this::restore);
    }
  }

  private void restore(Batch found) {
    for (int row = 0; row < found.rows(); row++) {
      for (int column = 0; column < found.schema().size(); column++) {
        consumer.batch().vector(column).addFrom(found.vector(column), row);
      }
      consumer.add(ChangeKind.UPSERT);
    }
    if (consumer.keepsHistory()) {
      String what =
          "the log does not show which row remained for "
              + CountedWarning.COUNT
              + " of "
              + table.read().key()
              + " that two rows may have shared, so the history may show a later version early";
      String fix = "none is needed for the current rows";
      Problem warning = new Problem(ErrorCode.NOT_IN_LOG, what, table.read().place(), fix);
      consumer.warn(new CountedWarning(warning, "key", found.rows()));
    }
  }

  /** Returns an error if a row received, during this pass, a key that another row also has. */
  Optional<Problem> findRepeat() {
    if (newKeys.isEmpty()) {
      return Optional.empty();
    }
    String where = newKeys.size() > MAX_NEW_KEYS ? "" : where(consumer.key(), newKeys);
    return findRepeat(table, consumer.key(), where, ErrorCode.LOG_GAP);
  }

  /** Rejects a snapshot with duplicate keys, because a merge would lose rows. */
  static void requireUnique(CapturedTable table) {
    List<String> key = table.hasChildren() ? table.key() : List.of();
    Problem problem =
        key.isEmpty() ? null : findRepeat(table, key, "", ErrorCode.BAD_KEY).orElse(null);
    if (problem != null) {
      throw new TidemarkException(problem);
    }
  }

  private static Optional<Problem> findRepeat(
      CapturedTable table, List<String> key, String where, ErrorCode code) {
    String names = Identifiers.quoteAll(key);
    String query = "SELECT concat_ws(', ', %s) FROM %s%s GROUP BY %s HAVING count(*) > 1 LIMIT 1";
    String what =
        "the key (%s) = %s is in more than one row of %s and its child tables, and a merge would"
            + " keep only one of them";
    String fix = "give those rows different keys, and then run with --full-refresh";
    return table
        .session()
        .first(Strings.format(query, names, table.name(), where, names))
        .map(
            value ->
                Strings.format(
                    what, String.join(", ", key), Problem.quote(value), table.read().key()))
        .map(message -> new Problem(code, message, table.read().place(), fix));
  }

  /** The WHERE clause for the rows that have some keys. */
  static String where(List<String> key, Set<List<String>> values) {
    String rows = Strings.list(values, row -> "(" + Strings.list(row, Identifiers::literal) + ")");
    return " WHERE (" + Identifiers.quoteAll(key) + ") IN (" + rows + ")";
  }
}
