package dev.tidemark.state;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state of one project. Not thread-safe: each step opens its own.
 *
 * <p>A store that cannot be read must throw. It must never answer as if it were empty.
 */
public interface StateStore extends AutoCloseable {
  /**
   * One record's next version.
   *
   * @param chunks the chunks that the record refers to and that may be new, by id
   * @param change what to add to the history, if anything
   */
  record Update(EntityState next, Map<String, String> chunks, @Nullable WatermarkChange change) {}

  /** The right to run an entity, until it is closed or its holder dies. */
  interface Lease extends AutoCloseable {
    @Override
    void close();
  }

  /** The record, which is {@link EntityState#absent} if there never was one. */
  EntityState read(String key);

  /** Every record, by key. */
  List<EntityState> list();

  /** A chunk, which is a large immutable text that the entity's record refers to by its id. */
  String chunk(String key, String id);

  /**
   * Applies all the updates if each record is one version behind its update, and otherwise none.
   * Chunks that a record no longer refers to may be removed. If the server's reply is lost, the
   * store must read the records to find out whether its write was applied.
   */
  boolean compareAndSet(List<Update> updates);

  /** The changes of an entity's watermark, oldest first. */
  List<WatermarkChange> history(String key);

  /**
   * Locks an entity. A lease only avoids wasted work: {@link #compareAndSet} and the ledgers keep
   * overlapping runs correct without it.
   *
   * @throws TidemarkException that names the holder, if there is one
   */
  Lease lease(String key, String holder);

  /**
   * Stores a note under an entity, replacing any note with that name. A launcher and its workers
   * share nothing else, so they communicate through notes while a job runs.
   */
  void putNote(String key, String name, String text);

  /** An entity's notes, by name. */
  Map<String, String> notes(String key);

  void deleteNotes(String key);

  /** What {@link #lease} throws. {@code holder} is empty if it is not known. */
  static TidemarkException busy(String key, String holder) {
    return new TidemarkException(
        ErrorCode.BUSY,
        key + " is busy: " + (holder.isEmpty() ? "another run" : holder) + " holds it",
        "wait for that run to end");
  }

  @Override
  void close();
}
