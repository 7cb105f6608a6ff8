package dev.tidemark.connectors;

import static java.util.stream.Collectors.joining;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.ValueText;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.log.Change;
import dev.tidemark.core.log.Follower;
import dev.tidemark.core.log.Mark;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.Remark;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.type.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Writes down what a log tells one follower. */
public final class Recorder implements Follower {
  /** As "UPSERT 1|a", "DELETE 1", "UPSERT 1|a kept [1]", "TRUNCATE" and "COMMIT". */
  public final List<String> lines = new ArrayList<>();

  public final List<Instant> times = new ArrayList<>();
  public final List<CursorValue> positions = new ArrayList<>();
  public final List<Remark> remarks = new ArrayList<>();
  public Problem failure;
  public String memory;

  private final ReadSpec table;
  private final List<String> key;
  private final Mark mark;
  private final Batch batch;
  private final List<String> open = new ArrayList<>();
  private Instant time;

  public Recorder(ReadSpec table, Schema columns, List<String> key, Mark mark) {
    this.table = table;
    this.key = key;
    this.mark = mark;
    batch = new Batch(columns);
    memory = mark.memory();
  }

  /** The mark after a pass that ended at a position. */
  public Mark at(CursorValue end) {
    return new Mark(end, mark.time(), memory);
  }

  @Override
  public ReadSpec table() {
    return table;
  }

  @Override
  public Schema columns() {
    return batch.schema();
  }

  @Override
  public List<String> key() {
    return key;
  }

  @Override
  public Mark mark() {
    return mark;
  }

  @Override
  public boolean keepsHistory() {
    return true;
  }

  @Override
  public void begin(Instant committed) {
    time = committed;
  }

  @Override
  public Batch batch() {
    return batch;
  }

  @Override
  public void add(Change change, List<Integer> kept) {
    String values =
        (change == Change.DELETE ? key : columns().names())
            .stream()
                .map(name -> batch.vector(columns().indexOf(name)))
                .map(vector -> vector.isNull(0) ? "NULL" : ValueText.of(vector, 0))
                .collect(joining("|"));
    open.add(change + " " + values + (kept.isEmpty() ? "" : " kept " + kept));
    batch.clear();
  }

  @Override
  public void truncate() {
    open.add("TRUNCATE");
  }

  @Override
  public void commit(CursorValue position) {
    lines.addAll(open);
    lines.add("COMMIT");
    times.add(time);
    positions.add(position);
    open.clear();
  }

  @Override
  public void rollback() {
    open.clear();
  }

  @Override
  public void remark(Remark remark) {
    remarks.add(remark);
  }

  @Override
  public void remember(String newMemory) {
    memory = newMemory;
  }

  @Override
  public void fail(Problem problem) {
    failure = problem;
  }
}
