package dev.tidemark.project.mirror;

import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.TableName;
import org.jspecify.annotations.Nullable;

/**
 * A table that cannot be loaded now, or a whole mirror whose tables are not known.
 *
 * @param table null for such a mirror
 */
public record MirrorFailure(MirrorSpec mirror, @Nullable MirrorTable table, Problem problem) {
  /** Starts the name that stands for a whole mirror in results and in the history. */
  public static final String PREFIX = "mirror:";

  /** The entity that has failed. */
  public String key() {
    return table == null ? PREFIX + mirror.name() : table.source().toString();
  }

  public boolean isNamed(String given) {
    return table == null
        ? given.equals(mirror.name()) || given.startsWith(mirror.name() + ".")
        : table.isNamed(given);
  }

  /** Whether the mirror would have declared how an entity is read. */
  public boolean concerns(EntityKey entity) {
    if (table != null) {
      return table.source().equals(entity);
    }
    return entity.connection().equals(mirror.from().name())
        && new ProblemCollector()
            .attempt(() -> TableName.parse(entity.entity(), mirror.place()))
            .filter(mirror::includes)
            .isPresent();
  }
}
