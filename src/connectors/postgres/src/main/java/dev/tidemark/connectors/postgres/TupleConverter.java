package dev.tidemark.connectors.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.ChangeLogSupport;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts the tuples of a table, under one description in the log, into a consumer's rows. */
final class TupleConverter {
  private static final int ABSENT = -1;

  /** A column as the log describes it. An old row has values only for the key columns. */
  record LoggedColumn(String name, boolean isKey) {}

  private final WalTableTracker tracker;
  private final ChangeConsumer consumer;
  private final Schema columns;
  private final Runnable awaitVisible;
  private final PostgresTextDecoder[] decoders;

  /** For each of the consumer's columns, its position in a tuple. */
  private final int[] positions;

  private final int[] key;
  private final boolean logsKey;
  private final List<CountedWarning> missingColumnWarnings = new ArrayList<>();
  private @Nullable String unreadable;

  /** {@code awaitVisible} returns once a query would see the transaction that is being read. */
  TupleConverter(WalTableTracker tracker, List<LoggedColumn> logged, Runnable awaitVisible) {
    this.tracker = tracker;
    this.awaitVisible = awaitVisible;
    consumer = tracker.consumer();
    columns = consumer.columns();
    decoders = columns.columns().stream().map(tracker::decoder).toArray(PostgresTextDecoder[]::new);
    List<String> names = logged.stream().map(LoggedColumn::name).toList();
    positions = columns.names().stream().mapToInt(name -> positionOf(name, names)).toArray();
    key = consumer.key().stream().mapToInt(columns::indexOf).toArray();
    logsKey =
        Arrays.stream(key)
            .allMatch(
                column -> positions[column] != ABSENT && logged.get(positions[column]).isKey());
  }

  private int positionOf(String name, List<String> logged) {
    Optional<String> earlier = tracker.previousColumn(name).map(TableCheckpoint.Attribute::name);
    int position =
        logged.contains(name) ? logged.indexOf(name) : earlier.map(logged::indexOf).orElse(ABSENT);
    if (position == ABSENT && earlier.isPresent()) {
      unreadable =
          "the log has its column " + Problem.quote(name) + " under a name that it no longer has";
    } else if (position == ABSENT) {
      missingColumnWarnings.add(ChangeLogSupport.missingColumnWarning(tracker.read(), name));
    }
    return position;
  }

  /** An update has {@code old} only if its key changed, or if the table logs whole rows. */
  void add(boolean isInsert, @Nullable PgOutputTuple old, @Nullable PgOutputTuple row) {
    if (unreadable != null || (!isInsert && !logsKey)) {
      tracker.stop(
          requireNonNullElse(
              unreadable,
              "some changes were logged under a replica identity that lacks the table's key"));
      return;
    }
    tracker.failOnBadValue(() -> apply(isInsert, old, row));
  }

  private void apply(boolean isInsert, @Nullable PgOutputTuple old, @Nullable PgOutputTuple row) {
    DuplicateKeyTracker shared = tracker.duplicateKeys();
    boolean moves = old != null && key.length > 0 && (row == null || differs(old, row));
    if (old != null
        && moves
        && (shared == null || shared.remove(keyOf(null, old), () -> versionOf(null, old)))) {
      for (int i = 0; i < positions.length; i++) {
        decode(i, isKey(i) ? old : null);
      }
      consumer.add(ChangeKind.DELETE);
    }
    if (row != null) {
      if (isInsert || moves) {
        consumer.markInsert();
      }
      upsert(old, row, moves);
    }
    if (shared != null) {
      if (row != null) {
        shared.write(keyOf(old, row), () -> versionOf(old, row), isInsert || moves);
      }
      shared.lookUpIfDue(awaitVisible);
    }
  }

  /** A value as text, from the old row if the new one leaves it out. */
  private @Nullable String textOf(int column, @Nullable PgOutputTuple old, PgOutputTuple row) {
    int position = positions[column];
    return position == ABSENT
        ? null
        : (old != null && row.isUnchanged(position) ? old : row).text(position);
  }

  private List<String> keyOf(@Nullable PgOutputTuple old, PgOutputTuple row) {
    List<String> texts = new ArrayList<>();
    for (int column : key) {
      String text = textOf(column, old, row);
      if (text == null) {
        // A child table can drop the NOT NULL that its parent's key has.
        throw new ValueException("NULL, which a key cannot be")
            .in(columns.get(column).name(), "correct the row, and run with --full-refresh");
      }
      texts.add(text);
    }
    return texts;
  }

  private DuplicateKeyTracker.RowVersion versionOf(@Nullable PgOutputTuple old, PgOutputTuple row) {
    StringJoiner values = new StringJoiner("\0");
    for (int column = 0; column < positions.length; column++) {
      String text = textOf(column, old, row);
      values.add(text == null ? "" : "=" + text);
    }
    return new DuplicateKeyTracker.RowVersion(this, Identifiers.digest(values.toString()));
  }

  private boolean isKey(int column) {
    return Arrays.stream(key).anyMatch(each -> each == column);
  }

  private boolean differs(PgOutputTuple old, PgOutputTuple row) {
    return Arrays.stream(key)
        .map(column -> positions[column])
        .anyMatch(position -> !row.isUnchanged(position) && !old.isSame(position, row));
  }

  private void upsert(@Nullable PgOutputTuple old, PgOutputTuple row, boolean moves) {
    List<Integer> kept = List.of();
    for (int i = 0; i < positions.length; i++) {
      if (positions[i] == ABSENT || !row.isUnchanged(positions[i])) {
        decode(i, positions[i] == ABSENT ? null : row);
      } else if (old != null && old.hasValue(positions[i])) {
        decode(i, old);
      } else {
        kept = Stream.concat(kept.stream(), Stream.of(i)).toList();
      }
    }
    missingColumnWarnings.forEach(consumer::warn);
    if (kept.isEmpty()) {
      consumer.add(ChangeKind.UPSERT);
    } else if (!lookUp(kept, old, row)) {
      consumer.add(ChangeKind.PATCH, kept);
    } else if (!moves) {
      consumer.add(ChangeKind.UPSERT, kept);
    } else {
      // Any earlier values under the new key belong to another row, so they must not be kept.
      consumer.add(ChangeKind.UPSERT);
      if (consumer.keepsHistory()) {
        String what =
            Strings.format(
                "the log omits large values from %s to a key of %s, so the history shows the"
                    + " current values instead",
                CountedWarning.COUNT, tracker.read().key());
        String fix = "give the table REPLICA IDENTITY FULL";
        consumer.warn(ChangeLogSupport.notInLog(tracker.read(), "change", what, fix));
      }
    }
  }

  private void decode(int column, @Nullable PgOutputTuple tuple) {
    Vector into = consumer.batch().vector(column);
    try {
      if (tuple == null) {
        into.addNull();
      } else {
        tuple.decode(positions[column], decoders[column], into);
      }
    } catch (ValueException e) {
      throw e.in(columns.get(column).name(), ChangeLogSupport.VALUE_FIX);
    }
  }

  /** Adds the row's current values of some columns, or NULLs if the row no longer exists. */
  private boolean lookUp(List<Integer> kept, @Nullable PgOutputTuple old, PgOutputTuple row) {
    awaitVisible.run();
    Schema wanted = new Schema(kept.stream().map(columns::get).toList());
    String where = DuplicateKeyTracker.where(consumer.key(), Set.of(keyOf(old, row)));
    try (BatchReader reader = tracker.table().select(wanted, where + " LIMIT 1")) {
      Batch found = reader.next();
      for (int i = 0; i < kept.size(); i++) {
        Vector into = consumer.batch().vector(kept.get(i));
        if (found == null) {
          into.addNull();
        } else {
          into.addFrom(found.vector(i), 0);
        }
      }
      return found != null;
    }
  }
}
