package dev.tidemark.pipelines.verify;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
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
    ReadSpec target,
    SourceProjection projection,
    BoundQuery bound,
    List<String> keys,
    @Nullable CursorRange due,
    Schema held,
    @Nullable Column absent,
    boolean inDatabases)
    implements Serializable {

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
    return new ScanRequest(projection.scanned(), null);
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
