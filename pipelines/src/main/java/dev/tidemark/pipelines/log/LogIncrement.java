package dev.tidemark.pipelines.log;

import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.cursor.CursorRange;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.pipelines.slice.Increment;
import dev.tidemark.state.EntityProgress;
import org.jspecify.annotations.Nullable;

/** What one job reads of an entity that follows a change log. */
public sealed interface LogIncrement extends Increment permits SnapshotIncrement, ChangeIncrement {
  /** The type of the log's positions. */
  CursorType type();

  /** The time, in microseconds since 1970, of a sweep and of rows that have none of their own. */
  long micros();

  /** Whether a lane's targets lose every row that this job does not bring. */
  boolean sweeps(int lane);

  @Override
  default Cursor cursor() {
    return Cursor.of(EntityProgress.Basis.LOG, type());
  }

  /** A sink may stand behind the watermark, so reaching some position proves nothing. */
  @Override
  default @Nullable CursorValue goal() {
    return null;
  }

  @Override
  default @Nullable CursorRange range(int slice) {
    return null;
  }
}
