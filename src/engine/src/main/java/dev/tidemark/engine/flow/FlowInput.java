package dev.tidemark.engine.flow;

import dev.tidemark.engine.query.WatermarkBounds;
import dev.tidemark.spi.config.Options;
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
 * @param bounds the comparisons with {@code watermark()}, if the SQL declares the cursor
 */
public record FlowInput(ReadSpec read, @Nullable WatermarkBounds bounds) implements Serializable {
  public EntityKey key() {
    return read.key();
  }

  /** The key of the entity's record in the state store. */
  public String stateKey() {
    return key().toString();
  }

  public Options syncOptions() {
    return read.sync().options();
  }

  /** The name of the cursor column, as it is written in the project. */
  public Optional<String> cursor() {
    return bounds == null
        ? syncOptions().find(SyncOptions.CURSOR).filter(name -> !read.sync().isAuto())
        : Optional.of(bounds.column());
  }

  public boolean isIncremental() {
    return cursor().isPresent() || usesModifiedTime() || followsLog();
  }

  /** Whether the rows above a watermark may be more than one slice. */
  public boolean isWindowed() {
    return syncOptions().has(SyncOptions.MAX_WINDOW) || (bounds != null && bounds.hasCeiling());
  }

  public boolean followsLog() {
    return read.sync().followsLog();
  }

  /** Returns this input with a chosen mode instead of {@code auto}. */
  public FlowInput as(String mode, @Nullable String cursor) {
    return new FlowInput(read.as(mode, cursor), bounds);
  }

  /** Describes the mode with words that can follow "the entity is read". */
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
    return bounds == null ? syncOptions().placeOf(SyncOptions.CURSOR) : bounds.place();
  }
}
