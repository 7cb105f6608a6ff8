package dev.tidemark.project.mirror;

import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.TableName;
import java.util.List;

/**
 * One table of a mirror, with the name of its copy.
 *
 * @param mirror the mirror's name
 * @param name the table's schema and name, for matching
 */
public record MirrorTable(String mirror, TableName name, EntityKey source, EntityKey target) {
  /** The name of the pipeline that copies it, such as {@code shop.public.orders}. */
  public String pipeline() {
    return mirror + "." + source.entity();
  }

  /** Whether a name on the command line means this table, or its whole mirror. */
  public boolean isNamed(String given) {
    return List.of(
            mirror,
            pipeline(),
            source.toString(),
            source.entity(),
            name.table(),
            mirror + "." + name.table(),
            target.toString())
        .contains(given);
  }
}
