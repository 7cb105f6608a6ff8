package dev.tidemark.engine.flow;

import dev.tidemark.engine.query.WatermarkBounds;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.SyncOptions;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An entity that a flow reads.
 *
 * @param bounds its comparisons with {@code watermark()}, if that is how it is declared
 */
public record FlowInput(ReadSpec read, @Nullable WatermarkBounds bounds) implements Serializable {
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
    return cursor().isPresent() || usesModifiedTime() || followsLog();
  }

  public boolean followsLog() {
    return read.sync().followsLog();
  }

  /** This entity with a mode in place of {@code auto}. */
  public FlowInput as(String mode, @Nullable String cursor) {
    return new FlowInput(read.as(mode, cursor), bounds);
  }

  /** Completes "it is read ...". */
  public String describeMode() {
    if (followsLog()) {
      return "from its change log";
    }
    return usesModifiedTime()
        ? "by modified time"
        : cursor().map(name -> "by the cursor " + Problem.quote(name)).orElse("in full");
  }

  public boolean usesModifiedTime() {
    return read.sync().usesModifiedTime();
  }

  public FileLine cursorPlace() {
    return bounds == null ? read.sync().options().placeOf(SyncOptions.CURSOR) : bounds.place();
  }
}
