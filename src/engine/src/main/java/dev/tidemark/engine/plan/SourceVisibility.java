package dev.tidemark.engine.plan;

import dev.tidemark.spi.RowSecurityFilter;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Identifiers;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How much of a source the database user can see. The component names are stored as JSON.
 *
 * @param filter the digest of the policies that filter the rows; null if there are none
 * @param empty whether those policies hide every row
 * @param masked the masked columns among those that are read
 */
public record SourceVisibility(@Nullable String filter, boolean empty, List<String> masked)
    implements Serializable {
  static final SourceVisibility EVERYTHING = new SourceVisibility(null, false, List.of());

  static SourceVisibility of(@Nullable RowSecurityFilter filter, List<String> masked) {
    return filter == null
        ? new SourceVisibility(null, false, masked)
        : new SourceVisibility(
            Identifiers.digest(filter.definition()), filter.hidesEveryRow(), masked);
  }

  /** Refuses the rows that were just read, if the policies changed after the read was planned. */
  public void requireUnchanged(Source source, ReadSpec read) {
    SourceVisibility now = of(source.rowFilter().orElse(null), masked);
    if (!Objects.equals(filter, now.filter) || (now.empty && !empty)) {
      throw new TidemarkException(
          ErrorCode.ROWS_HIDDEN,
          "the row-level security of " + read.key() + " changed while it was being read",
          read.place(),
          "run again; none of those rows were used");
    }
  }
}
