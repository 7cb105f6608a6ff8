package dev.tidemark.engine.log;

import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.state.EntityProgress;
import org.jspecify.annotations.Nullable;

/** What one job reads from an entity with a change log: a snapshot, or changes. */
public sealed interface LogIncrement extends Increment permits SnapshotIncrement, ChangeIncrement {
  /** The type of the log's positions. */
  CursorType type();

  /** The time for rows that have no time of their own, and for deletes, in epoch microseconds. */
  long micros();

  /** Whether the targets of a sink group must delete every row that this job does not deliver. */
  boolean sweeps(int group);

  @Override
  default Cursor cursor() {
    return Cursor.of(EntityProgress.Basis.LOG, type());
  }

  /** There is no goal: a sink may be behind the watermark, so no position proves it caught up. */
  @Override
  default @Nullable CursorValue goal() {
    return null;
  }

  @Override
  default @Nullable CursorRange range(int slice) {
    return null;
  }
}
