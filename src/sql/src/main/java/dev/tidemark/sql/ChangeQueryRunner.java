package dev.tidemark.sql;

import static java.util.Objects.requireNonNull;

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
  private final Batch output;

  /** By the input's {@link ChangeKind#KEPT}. */
  private final Map<String, Kept> translated = new HashMap<>();

  /**
   * What became of the columns that a change left out.
   *
   * @param places of those that are passed on, or null
   */
  private record Kept(@Nullable String places, boolean areComputedWith) {}

  /** Where the answer for each row of a batch is. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Answers(Batch rows, int[] places) {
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
   * Takes the input's columns and gives the output's, both followed by those of a {@link
   * ChangeKind}.
   */
  @Override
  public void apply(Batch changes, Consumer<Batch> consumer) {
    Vector kinds = changes.vector(input.size());
    Vector kept = changes.vector(input.size() + 2);
    IntPredicate isDelete = row -> kinds.getLong(row) == ChangeKind.DELETE.code();
    // The source no longer has such a row, so a delete follows.
    IntPredicate isMoot =
        row ->
            kinds.getLong(row) == ChangeKind.PATCH.code()
                && (!query.fills() || translate(kept.getString(row)).areComputedWith());
    Answers passed = answer(values, query.values().output(), changes, isDelete.or(isMoot).negate());
    IntPredicate isGone =
        row -> !query.keys().isEmpty() && passed.places[row] == Answers.NONE && !isMoot.test(row);
    Answers gone =
        deletes == null
            ? answer(values, columns, changes, isGone)
            : answer(deletes, requireNonNull(query.deletes()).output(), changes, isGone);
    int[] keys =
        columns.names().stream()
            .mapToInt(
                name ->
                    query.keys().contains(name) ? gone.rows.schema().indexOf(name) : Answers.NONE)
            .toArray();
    int[] all = IntStream.range(0, columns.size()).toArray();
    output.clear();
    for (int row = 0; row < changes.rows(); row++) {
      if (passed.places[row] != Answers.NONE) {
        copy(passed, row, all);
        boolean hasKept = query.fills() && !kept.isNull(row);
        String keptOutputs = hasKept ? translate(kept.getString(row)).places() : null;
        end(kinds.getLong(row), changes, row, keptOutputs);
      } else if (gone.places[row] != Answers.NONE) {
        copy(gone, row, keys);
        end(ChangeKind.DELETE.code(), changes, row, null);
      }
    }
    consumer.accept(output);
  }

  private Answers answer(
      BatchQueryRunner engine, Schema result, Batch changes, IntPredicate wanted) {
    int[] places = new int[changes.rows()];
    boolean isPlain = query.values().isPlain();
    Arrays.setAll(places, row -> isPlain && wanted.test(row) ? row : Answers.NONE);
    if (isPlain) {
      List<Batch> picked = new ArrayList<>();
      engine.apply(changes, picked::add);
      return new Answers(picked.get(0), places);
    }
    Batch asked = new Batch(input.plus(RowWiseQueryRewriter.ROW));
    for (int row = 0; row < changes.rows(); row++) {
      if (wanted.test(row)) {
        for (int i = 0; i < input.size(); i++) {
          asked.vector(i).addFrom(changes.vector(i), row);
        }
        asked.vector(input.size()).addLong(row);
      }
    }
    Batch answers = new Batch(result);
    if (asked.rows() > 0) {
      engine.apply(
          asked,
          batch -> {
            for (int row = 0; row < batch.rows(); row++) {
              places[(int) batch.vector(result.size() - 1).getLong(row)] = answers.rows();
              answers.addRow(batch, row);
            }
          });
    }
    return new Answers(answers, places);
  }

  private void copy(Answers answers, int row, int[] from) {
    for (int i = 0; i < from.length; i++) {
      if (from[i] == Answers.NONE) {
        output.vector(i).addNull();
      } else {
        output.vector(i).addFrom(answers.rows.vector(from[i]), answers.places[row]);
      }
    }
  }

  private void end(long kind, Batch changes, int row, @Nullable String kept) {
    output.vector(columns.size()).addLong(kind);
    output.vector(columns.size() + 1).addFrom(changes.vector(input.size() + 1), row);
    if (kept == null) {
      output.vector(columns.size() + 2).addNull();
    } else {
      output.vector(columns.size() + 2).addString(kept);
    }
  }

  private Kept translate(String kept) {
    return translated.computeIfAbsent(kept, this::findKeptOutputs);
  }

  private Kept findKeptOutputs(String kept) {
    List<String> names =
        ChangeKind.decodeKept(kept).stream()
            .map(query.logged()::get)
            .filter(input.names()::contains)
            .toList();
    List<Integer> places = new ArrayList<>();
    boolean areComputedWith =
        !query.values().isPlain() && names.stream().anyMatch(use::computesWith);
    for (int i = 0; i < columns.size(); i++) {
      String name = columns.get(i).name();
      if (!Collections.disjoint(query.bound().sourcesOf(name), names)) {
        if (query.bound().origins().containsKey(name)) {
          places.add(i);
        } else {
          areComputedWith = true;
        }
      }
    }
    return new Kept(ChangeKind.encodeKept(places), areComputedWith);
  }

  @Override
  public void close() {
    values.close();
    if (deletes != null) {
      deletes.close();
    }
  }
}
