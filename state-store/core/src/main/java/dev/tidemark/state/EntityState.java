package dev.tidemark.state;

import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The stored state of one entity.
 *
 * @param version rises by one with each write; 0 if there is no record
 * @param intent the open commit, if there is one
 */
public record EntityState(
    int format, String key, long version, EntityProgress committed, @Nullable CommitIntent intent)
    implements Serializable {
  public static final int FORMAT = 1;

  public static EntityState absent(String key) {
    return new EntityState(FORMAT, key, 0, EntityProgress.NONE, null);
  }

  public boolean exists() {
    return version > 0;
  }

  /** The next version, with no open commit. */
  public EntityState withCommitted(EntityProgress progress) {
    return new EntityState(FORMAT, key, version + 1, progress, null);
  }

  /** The next version, with an open commit. */
  public EntityState withIntent(CommitIntent next) {
    return new EntityState(FORMAT, key, version + 1, committed, next);
  }

  /** The ids of all the chunks that this record refers to. */
  public Set<String> chunks() {
    Set<String> ids = new HashSet<>();
    List<EntityProgress> all =
        intent == null ? List.of(committed) : List.of(committed, intent.base(), intent.next());
    all.forEach(
        progress -> progress.positions().forEach(position -> ids.addAll(position.chunks())));
    if (intent != null) {
      ids.add(intent.deliveries());
    }
    return ids;
  }
}
