package dev.tidemark.engine.log;

import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.state.EntityProgress;
import org.jspecify.annotations.Nullable;

/** What one job reads of an entity that follows a change log. */
public sealed interface LogIncrement extends Increment permits SnapshotIncrement, ChangeIncrement {
  /** The type of the log's positions. */
  CursorType type();

  /** The time, in microseconds since 1970, of a sweep and of rows that have none of their own. */
  long micros();

  /** Whether a lane's targets lose every row that this job does not bring. */
  boolean sweeps(int group);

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
