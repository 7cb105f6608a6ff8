package dev.tidemark.project.mirror;

import dev.tidemark.spi.problem.Problem;
import org.jspecify.annotations.Nullable;

/**
 * A table that cannot be loaded now, or a whole mirror whose tables are not known.
 *
 * @param table null for such a mirror
 */
public record MirrorFailure(String mirror, @Nullable MirrorTable table, Problem problem) {
  /** Starts the name that stands for a whole mirror in results and in the history. */
  public static final String PREFIX = "mirror:";

  /** The entity that has failed. */
  public String key() {
    return table == null ? PREFIX + mirror : table.source().toString();
  }

  public boolean isNamed(String given) {
    return table == null
        ? given.equals(mirror) || given.startsWith(mirror + ".")
        : table.isNamed(given);
  }
}
