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
 * Describes how a sink is compared with its source.
 *
 * @param expectedRows the source rows that the sink should have by now; null for all rows
 * @param targetColumns the target's columns, one for each column of the query
 * @param deletionMarker the target's column that marks deleted rows or old versions, if there is
 *     one. It is NULL in the rows to compare.
 * @param inDatabases whether both databases can compute checksums themselves, with the same splits
 */
record Comparison(
    FlowInput input,
    FlowOutput output,
    ReadSpec target,
    SourceProjection projection,
    BoundQuery bound,
    List<String> keys,
    @Nullable CursorRange expectedRows,
    Schema targetColumns,
    @Nullable Column deletionMarker,
    boolean inDatabases)
    implements Serializable {

  Schema columns() {
    return bound.output();
  }

  Schema key() {
    return keyAmong(columns());
  }

  /** Picks the key columns from a schema whose columns are in the order of the query's. */
  Schema keyAmong(Schema columns) {
    return new Schema(keys.stream().map(columns()::indexOf).map(columns::get).toList());
  }

  /** The source column of each output column, for a query that only lists columns. */
  Schema origins() {
    return columns()
        .map(column -> column.named(requireNonNull(bound.origins().get(column.name())).column()));
  }

  ScanRequest sourceScan() {
    return new ScanRequest(projection.scanned(), null);
  }

  ScanRequest targetScan() {
    return new ScanRequest(
        deletionMarker == null ? targetColumns : targetColumns.plus(deletionMarker), null);
  }

  /** Returns this comparison with other types for the source's and the target's columns. */
  Comparison withColumns(SourceProjection source, BoundQuery query, Schema columns) {
    return new Comparison(
        input,
        output,
        target,
        source,
        query,
        keys,
        expectedRows,
        columns,
        deletionMarker,
        inDatabases);
  }

  /** Whether the target keeps every delivered version of a row. */
  boolean appends() {
    return output.write().strategy() == WriteStrategy.APPEND;
  }

  /** Whether the target is meant to keep rows that were deleted from the source. */
  boolean keepsDeleted() {
    WriteSpec write = output.write();
    return appends()
        || (write.options().has(WriteSpec.ON_DELETE) && write.onDelete() == OnDelete.IGNORE);
  }
}
