package dev.tidemark.pipelines.flow;

import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.SyncOptions;
import dev.tidemark.sql.SqlWatermarkBounds;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An entity that a flow reads.
 *
 * @param bounds its comparisons with {@code watermark()}, if that is how it is declared
 */
public record FlowInput(ReadSpec read, @Nullable SqlWatermarkBounds bounds)
    implements Serializable {
  public EntityKey key() {
    return read.key();
  }

  /** The cursor's name as the project spells it. */
  public Optional<String> cursor() {
    return bounds == null
        ? read.sync().options().find(SyncOptions.CURSOR).filter(name -> !read.sync().isAuto())
        : Optional.of(bounds.column());
  }

  public boolean isIncremental() {
    return cursor().isPresent() || goesByModifiedTime() || followsLog();
  }

  public boolean followsLog() {
    return read.sync().followsLog();
  }

  /** This entity with a mode in place of {@code auto}. */
  public FlowInput as(String mode, @Nullable String cursor) {
    return new FlowInput(read.as(mode, cursor), bounds);
  }

  /** Completes "it is read ...". */
  public String manner() {
    if (followsLog()) {
      return "from its change log";
    }
    return goesByModifiedTime()
        ? "by modified time"
        : cursor().map(name -> "by the cursor " + Problem.show(name)).orElse("in full");
  }

  public boolean goesByModifiedTime() {
    return read.sync().goesByModifiedTime();
  }

  public FileLine cursorPlace() {
    return bounds == null ? read.sync().options().placeOf(SyncOptions.CURSOR) : bounds.place();
  }
}
