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

/** Turns the tuples of one description of a table into a follower's rows. */
final class TupleConverter {
  private static final int ABSENT = -1;

  /** A column as the log describes it. An old row has those that are of the key. */
  record Logged(String name, boolean isKey) {}

  private final WalTableTracker table;
  private final ChangeConsumer follower;
  private final Schema columns;
  private final Runnable awaitVisible;
  private final PostgresTextDecoder[] decoders;

  /** For each of the follower's columns, its place in a tuple. */
  private final int[] places;

  private final int[] key;
  private final boolean tellsKey;
  private final List<CountedWarning> lacking = new ArrayList<>();
  private @Nullable String unreadable;

  /** {@code awaitVisible} returns once a query would see the transaction that is being read. */
  TupleConverter(WalTableTracker table, List<Logged> logged, Runnable awaitVisible) {
    this.table = table;
    this.awaitVisible = awaitVisible;
    follower = table.follower();
    columns = follower.columns();
    decoders = columns.columns().stream().map(table::decoder).toArray(PostgresTextDecoder[]::new);
    List<String> names = logged.stream().map(Logged::name).toList();
    places = columns.names().stream().mapToInt(name -> placeOf(name, names)).toArray();
    key = follower.key().stream().mapToInt(columns::indexOf).toArray();
    tellsKey =
        Arrays.stream(key)
            .allMatch(column -> places[column] != ABSENT && logged.get(places[column]).isKey());
  }

  private int placeOf(String name, List<String> logged) {
    Optional<String> earlier = table.earlier(name).map(TableCheckpoint.Attribute::name);
    int place =
        logged.contains(name) ? logged.indexOf(name) : earlier.map(logged::indexOf).orElse(ABSENT);
    if (place == ABSENT && earlier.isPresent()) {
      unreadable =
          "the log has its column " + Problem.quote(name) + " under a name that it no longer has";
    } else if (place == ABSENT) {
      lacking.add(ChangeLogSupport.lacking(table.read(), name));
    }
    return place;
  }

  /** An update has {@code old} only if its key changed, or if the table logs whole rows. */
  void add(boolean isInsert, @Nullable PgOutputTuple old, @Nullable PgOutputTuple row) {
    if (unreadable != null || (!isInsert && !tellsKey)) {
      table.stop(
          requireNonNullElse(
              unreadable, "some were logged under a replica identity that lacks its key"));
      return;
    }
    table.failOnBadValue(() -> apply(isInsert, old, row));
  }

  private void apply(boolean isInsert, @Nullable PgOutputTuple old, @Nullable PgOutputTuple row) {
    DuplicateKeyTracker shared = table.sharedKeys();
    boolean moves = old != null && key.length > 0 && (row == null || differs(old, row));
    if (old != null
        && moves
        && (shared == null || shared.remove(keyOf(null, old), () -> versionOf(null, old)))) {
      for (int i = 0; i < places.length; i++) {
        decode(i, isKey(i) ? old : null);
      }
      follower.add(ChangeKind.DELETE);
    }
    if (row != null) {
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
    int place = places[column];
    return place == ABSENT ? null : (old != null && row.isUnchanged(place) ? old : row).text(place);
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
    for (int column = 0; column < places.length; column++) {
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
        .map(column -> places[column])
        .anyMatch(place -> !row.isUnchanged(place) && !old.isSame(place, row));
  }

  private void upsert(@Nullable PgOutputTuple old, PgOutputTuple row, boolean moves) {
    List<Integer> kept = List.of();
    for (int i = 0; i < places.length; i++) {
      if (places[i] == ABSENT || !row.isUnchanged(places[i])) {
        decode(i, places[i] == ABSENT ? null : row);
      } else if (old != null && old.tells(places[i])) {
        decode(i, old);
      } else {
        kept = Stream.concat(kept.stream(), Stream.of(i)).toList();
      }
    }
    lacking.forEach(follower::warn);
    if (kept.isEmpty()) {
      follower.add(ChangeKind.UPSERT);
    } else if (!lookUp(kept, old, row)) {
      follower.add(ChangeKind.PATCH, kept);
    } else if (!moves) {
      follower.add(ChangeKind.UPSERT, kept);
    } else {
      // What the new key held before is another row's.
      follower.add(ChangeKind.UPSERT);
      if (follower.keepsHistory()) {
        String what =
            Strings.format(
                "the log leaves large values out of %s to a key of %s, so the history shows their"
                    + " latest",
                CountedWarning.COUNT, table.read().key());
        String fix = "give the table REPLICA IDENTITY FULL";
        follower.warn(ChangeLogSupport.notInLog(table.read(), "change", what, fix));
      }
    }
  }

  private void decode(int column, @Nullable PgOutputTuple tuple) {
    Vector into = follower.batch().vector(column);
    try {
      if (tuple == null) {
        into.addNull();
      } else {
        tuple.decode(places[column], decoders[column], into);
      }
    } catch (ValueException e) {
      throw e.in(columns.get(column).name(), ChangeLogSupport.VALUE_FIX);
    }
  }

  /**
   * Adds what the table holds now in some columns of a row, or NULL if it no longer has that row.
   */
  private boolean lookUp(List<Integer> kept, @Nullable PgOutputTuple old, PgOutputTuple row) {
    awaitVisible.run();
    Schema wanted = new Schema(kept.stream().map(columns::get).toList());
    String where = DuplicateKeyTracker.where(follower.key(), Set.of(keyOf(old, row)));
    try (BatchReader reader = table.table().select(wanted, where + " LIMIT 1")) {
      Batch found = reader.next();
      for (int i = 0; i < kept.size(); i++) {
        Vector into = follower.batch().vector(kept.get(i));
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
