package dev.tidemark.sql;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.log.ChangeEvent;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.type.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a {@link SqlChangeQuery} on the batches of one split. */
final class ChangeQueryRunner implements BoundQuery.Runner {
  private final SqlChangeQuery query;
  private final Schema input;
  private final Schema columns;
  private final SqlColumnUse use;
  private final BatchQueryRunner values;
  private final @Nullable BatchQueryRunner deletes;
  private Batch output;

  /** Cached by the value of the input's {@link ChangeKind#KEPT} column. */
  private final Map<String, KeptOutputs> keptOutputs = new HashMap<>();

  /**
   * What the query does with the unchanged columns that a change omits.
   *
   * @param positions the output columns that pass them through, encoded; null if there are none
   */
  private record KeptOutputs(@Nullable String positions, boolean areComputedWith) {}

  /** A query's result, and the position in it of each input row. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Results(Batch rows, int[] positions) {
    static final int NONE = -1;
  }

  ChangeQueryRunner(SqlChangeQuery query) {
    this.query = query;
    input = query.bound().input();
    columns = query.bound().output();
    use = new SqlColumnUse(query.bound().query());
    values = new BatchQueryRunner(query.values());
    deletes = query.deletes() == null ? null : new BatchQueryRunner(query.deletes());
    output = new Batch(ChangeKind.withChangeColumns(columns));
  }

  /**
   * Both the input and the output end with the extra columns of a {@link ChangeKind}, and perhaps
   * with {@link ChangeEvent#COLUMN}.
   */
  @Override
  public void apply(Batch changes, Consumer<Batch> consumer) {
    Vector kinds = changes.vector(input.size());
    Vector kept = changes.vector(input.size() + 2);
    IntPredicate isDelete = row -> kinds.getLong(row) == ChangeKind.DELETE.code();
    // The source no longer has such a row, so a later change in the log deletes it.
    IntPredicate isSuperseded =
        row ->
            kinds.getLong(row) == ChangeKind.PATCH.code()
                && (!query.fills() || keptOutputs(kept.getString(row)).areComputedWith());
    Results passed =
        runQuery(values, query.values().output(), changes, isDelete.or(isSuperseded).negate());
    IntPredicate isRemoved =
        row ->
            !query.keys().isEmpty()
                && passed.positions[row] == Results.NONE
                && !isSuperseded.test(row);
    Results removed =
        deletes == null
            ? runQuery(values, columns, changes, isRemoved)
            : runQuery(deletes, requireNonNull(query.deletes()).output(), changes, isRemoved);
    int[] keys =
        columns.names().stream()
            .mapToInt(
                name ->
                    query.keys().contains(name)
                        ? removed.rows.schema().indexOf(name)
                        : Results.NONE)
            .toArray();
    int[] all = IntStream.range(0, columns.size()).toArray();
    if (hasEvents(changes) && !hasEvents(output)) {
      output = new Batch(ChangeEvent.withSpoolColumns(columns));
    }
    output.clear();
    for (int row = 0; row < changes.rows(); row++) {
      if (passed.positions[row] != Results.NONE) {
        copy(passed, row, all);
        boolean hasKept = query.fills() && !kept.isNull(row);
        String keptPositions = hasKept ? keptOutputs(kept.getString(row)).positions() : null;
        endRow(kinds.getLong(row), changes, row, keptPositions);
      } else if (removed.positions[row] != Results.NONE) {
        copy(removed, row, keys);
        endRow(ChangeKind.DELETE.code(), changes, row, null);
      }
    }
    consumer.accept(output);
  }

  private Results runQuery(
      BatchQueryRunner runner, Schema result, Batch changes, IntPredicate wanted) {
    int[] positions = new int[changes.rows()];
    boolean isPlain = query.values().isPlain();
    Arrays.setAll(positions, row -> isPlain && wanted.test(row) ? row : Results.NONE);
    if (isPlain) {
      List<Batch> picked = new ArrayList<>();
      runner.apply(changes, picked::add);
      return new Results(picked.get(0), positions);
    }
    Batch selected = new Batch(input.plus(RowWiseQueryRewriter.ROW_NUMBER));
    for (int row = 0; row < changes.rows(); row++) {
      if (wanted.test(row)) {
        for (int i = 0; i < input.size(); i++) {
          selected.vector(i).addFrom(changes.vector(i), row);
        }
        selected.vector(input.size()).addLong(row);
      }
    }
    Batch results = new Batch(result);
    if (selected.rows() > 0) {
      runner.apply(
          selected,
          batch -> {
            for (int row = 0; row < batch.rows(); row++) {
              positions[(int) batch.vector(result.size() - 1).getLong(row)] = results.rows();
              results.addRow(batch, row);
            }
          });
    }
    return new Results(results, positions);
  }

  private void copy(Results results, int row, int[] from) {
    for (int i = 0; i < from.length; i++) {
      if (from[i] == Results.NONE) {
        output.vector(i).addNull();
      } else {
        output.vector(i).addFrom(results.rows.vector(from[i]), results.positions[row]);
      }
    }
  }

  private void endRow(long kind, Batch changes, int row, @Nullable String kept) {
    output.vector(columns.size()).addLong(kind);
    output.vector(columns.size() + 1).addFrom(changes.vector(input.size() + 1), row);
    if (kept == null) {
      output.vector(columns.size() + 2).addNull();
    } else {
      output.vector(columns.size() + 2).addString(kept);
    }
    if (hasEvents(output)) {
      output.vector(columns.size() + 3).addFrom(changes.vector(input.size() + 3), row);
    }
  }

  private static boolean hasEvents(Batch batch) {
    return batch.schema().get(batch.schema().size() - 1).equals(ChangeEvent.COLUMN);
  }

  private KeptOutputs keptOutputs(String kept) {
    return keptOutputs.computeIfAbsent(kept, this::findKeptOutputs);
  }

  private KeptOutputs findKeptOutputs(String kept) {
    List<String> names =
        ChangeKind.decodeKept(kept).stream()
            .map(query.logged()::get)
            .filter(input.names()::contains)
            .toList();
    List<Integer> positions = new ArrayList<>();
    boolean areComputedWith =
        !query.values().isPlain() && names.stream().anyMatch(use::computesWith);
    for (int i = 0; i < columns.size(); i++) {
      String name = columns.get(i).name();
      if (!Collections.disjoint(query.bound().sourcesOf(name), names)) {
        if (query.bound().origins().containsKey(name)) {
          positions.add(i);
        } else {
          areComputedWith = true;
        }
      }
    }
    return new KeptOutputs(ChangeKind.encodeKept(positions), areComputedWith);
  }

  @Override
  public void close() {
    values.close();
    if (deletes != null) {
      deletes.close();
    }
  }
}
