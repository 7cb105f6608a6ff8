package dev.tidemark.pipelines.verify;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.ScanRequest;
import dev.tidemark.core.connector.WriteStrategy;
import dev.tidemark.core.cursor.CursorRange;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.plan.SourceProjection;
import dev.tidemark.sql.BoundQuery;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sink and its source, as they are compared.
 *
 * @param due the source's rows that the sink should have; null for all
 * @param held the target's columns, one for each of the query's
 * @param absent the target's column that is NULL in the rows that stand for the source's, if it has
 *     one
 * @param inDatabases whether both can sum their own rows, and so divide them alike
 */
record Comparison(
    FlowInput input,
    FlowOutput output,
    SourceProjection layout,
    BoundQuery bound,
    List<String> keys,
    @Nullable CursorRange due,
    Schema held,
    @Nullable Column absent,
    boolean inDatabases)
    implements Serializable {

  ReadSpec target() {
    return Targets.of(output.write());
  }

  Schema columns() {
    return bound.output();
  }

  Schema key() {
    return keyAmong(columns());
  }

  /** The key's columns, among some that stand for the query's. */
  Schema keyAmong(Schema columns) {
    return new Schema(keys.stream().map(columns()::indexOf).map(columns::get).toList());
  }

  /** The source's columns that the query passes on, if that is all it does. */
  Schema origins() {
    return columns()
        .map(column -> column.named(requireNonNull(bound.origins().get(column.name())).column()));
  }

  ScanRequest sourceScan() {
    return new ScanRequest(layout.scanned(), null);
  }

  ScanRequest targetScan() {
    return new ScanRequest(absent == null ? held : held.plus(absent), null);
  }

  /** Whether the target has each version that was delivered, beside the others. */
  boolean appends() {
    return output.write().strategy() == WriteStrategy.APPEND;
  }

  /** Whether a row that the source no longer has is meant to stay. */
  boolean keepsDeleted() {
    WriteSpec write = output.write();
    return appends()
        || (write.options().has(WriteSpec.ON_DELETE) && write.onDelete() == OnDelete.IGNORE);
  }
}
