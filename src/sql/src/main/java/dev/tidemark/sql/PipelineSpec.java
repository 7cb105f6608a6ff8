package dev.tidemark.sql;

import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Identifiers;
import java.util.List;

/**
 * One SQL file, with its templates filled in.
 *
 * @param sql the query alone, on the same lines as in the file
 * @param sources the entities that it names directly
 * @param refs the pipelines that it names directly
 * @param watermarks the entity of each {@code watermark()} call, which appears in the SQL as {@link
 *     #WATERMARK_CALL} followed by its index
 */
public record PipelineSpec(
    String name,
    String file,
    String sql,
    List<EntityKey> sources,
    List<String> refs,
    List<EntityKey> watermarks,
    List<WriteSpec> sinks,
    List<String> tags,
    List<DataCheck> checks) {
  /** The schema that holds every source and every pipeline while SQL runs. */
  public static final String SCHEMA = "staging";

  public static final String WATERMARK_CALL = "tidemark_watermark_";

  public static String relation(String name) {
    return SCHEMA + "." + Identifiers.quote(name);
  }
}
