package dev.tidemark.pipelines.verify;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.cursor.CursorConfig;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.plan.MergeKeyResolver;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.TrackingColumns;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Plans the comparison of a sink with its source, or refuses a sink that cannot be compared. */
record ComparisonPlanner(Backends backends, Flow flow, FlowOutput output) {
  static TidemarkException refused(FlowOutput output, String why, String fix) {
    String what = output.key() + " cannot be compared with its source, because " + why;
    return output.error(ErrorCode.CANNOT_COMPARE, what, fix);
  }

  /** Returns the sink's only source, without opening a connection. */
  FlowInput input() {
    if (!output.has(Capability.VERIFY)) {
      throw refused(output, "it is not a table", "verify a table that the same pipeline writes");
    }
    if (!output.isRowWise()) {
      output.query().requireKnownFunctions();
      throw refused(
          output, "its SQL is not row-wise", "mirror each source to a table, and verify those");
    }
    FlowInput input =
        flow.inputs().stream().filter(each -> output.reads(each.key())).findFirst().orElseThrow();
    if (input.followsLog() && output.appends()) {
      throw refused(output, "it is a change feed", "verify a table that merges the same changes");
    }
    if (input.usesModifiedTime()) {
      throw refused(
          output,
          "files that were loaded by modified time may since have gone or changed",
          "run " + output.refreshCommand() + " to load what is there now");
    }
    return input;
  }

  Comparison of(EntityState state) {
    FlowInput input = input();
    Source.Description description;
    try (Source source = backends.source(input.read())) {
      description = source.describe();
    }

    if (description.columns().size() == 0) {
      throw refused(output, "the source has no files", "check its 'path'");
    }
    List<String> key = input.followsLog() ? loggedKey(input) : description.primaryKey();
    List<FlowOutput> outputs = flow.outputsOf(input);
    SourceProjection projection = SourceProjection.decoded(input, outputs, description, key);
    Comparison decoded = of(state, input, description, projection);
    // If both sides have the same native type, compare the values undecoded. That also covers
    // values that Tidemark's own types cannot hold, such as NaN.
    ConnectorFactory connector = backends.connector(input.read().connection());
    SourceProjection undecoded =
        SourceProjection.ofChanges(connector, input, outputs, description, key);
    if (undecoded.equals(projection)) {
      return decoded;
    }
    BoundQuery bound = bind(input, undecoded);
    List<Column> targetColumns = new ArrayList<>(decoded.targetColumns().columns());
    boolean differs = false;
    for (int i = 0; i < targetColumns.size(); i++) {
      Column column = bound.output().get(i);
      if (!column.equals(decoded.columns().get(i))) {
        if (!Objects.equals(column.nativeType(), targetColumns.get(i).nativeType())) {
          return decoded;
        }
        targetColumns.set(i, column.named(targetColumns.get(i).name()));
        differs = true;
      }
    }
    return differs ? decoded.withColumns(undecoded, bound, new Schema(targetColumns)) : decoded;
  }

  private BoundQuery bind(FlowInput input, SourceProjection projection) {
    Map<EntityKey, Schema> inputs = Map.of(input.key(), projection.inputOf(output.query()));
    return output.query().bind(inputs, Map.of(input.key(), projection.available()), null, false);
  }

  private Comparison of(
      EntityState state,
      FlowInput input,
      Source.Description description,
      SourceProjection projection) {
    BoundQuery bound = bind(input, projection);
    CursorRange expected = expectedRows(input, projection, description.origin(), state);
    List<String> keys = new MergeKeyResolver(output, bound, projection).find().orElse(null);
    if (keys == null) {
      throw refused(
          output, "no key tells its rows apart", "pass the source's primary key through the SQL");
    }
    ReadSpec readBack = backends.readBack(output.write());
    try (Source target = backends.source(readBack);
        Source source = backends.source(input.read())) {
      Schema all = target.describe().columns();
      String fix = "set schema_policy: 'additive' on the sink, and run " + output.refreshCommand();
      Schema targetColumns = bound.output().map(column -> require(all, column.name(), fix));
      boolean inDatabases =
          output.query().route() == QueryRoute.PLAIN
              && input
                  .read()
                  .connection()
                  .connector()
                  .equals(output.write().connection().connector())
              && source.checksums().isPresent()
              && description.splitBy().stream()
                  .allMatch(name -> isSameIn(all, description.columns(), bound, name))
              && IntStream.range(0, targetColumns.size())
                  .allMatch(i -> targetColumns.get(i).type().equals(bound.output().get(i).type()));
      return new Comparison(
          input,
          output,
          readBack,
          projection,
          bound,
          keys,
          expected,
          targetColumns,
          deletionMarker(all),
          inDatabases);
    }
  }

  private Column require(Schema target, String name, String fix) {
    return target
        .find(name)
        .orElseThrow(() -> refused(output, "it has no column " + Problem.quote(name), fix));
  }

  private List<String> loggedKey(FlowInput input) {
    try (ChangeLog log = backends.log(input.read()).orElseThrow()) {
      return log.key(input.read());
    }
  }

  /** Whether a condition on a column of the source means the same in the target. */
  private static boolean isSameIn(Schema target, Schema source, BoundQuery bound, String name) {
    ColumnOrigin origin = bound.origins().get(name);
    return origin != null
        && origin.column().equals(name)
        && target.columns().contains(source.get(source.indexOf(name)));
  }

  private @Nullable Column deletionMarker(Schema target) {
    WriteSpec write = output.write();
    boolean isHistory = write.strategy() == WriteStrategy.SCD2;
    if (!isHistory && write.onDelete() != OnDelete.SOFT) {
      return null;
    }
    Column marker =
        isHistory
            ? TrackingColumns.VALID_TO
            : TrackingColumns.deletedAt(Set.copyOf(target.names()));
    return require(target, marker.name(), "run " + output.refreshCommand());
  }

  private @Nullable CursorRange expectedRows(
      FlowInput input, SourceProjection projection, String origin, EntityState state) {
    if (!input.isIncremental()) {
      return null;
    }
    EntityProgress.Basis basis = state.committed().track();
    ReadPosition position = state.committed().positionOf(output.key());
    if (basis == null || position == null) {
      throw refused(output, input.key() + " has no watermark", "run first");
    }
    CursorConfig config =
        projection.cursor() == null ? null : CursorConfig.of(input, projection.cursor());
    boolean isSameBasis =
        config == null
            ? basis.isLog()
            : basis.hasSameMode(EntityProgress.Basis.of(config.cursor(), null))
                && basis.type() == config.cursor().type();
    if (!isSameBasis || !basis.isFrom(origin)) {
      throw new TidemarkException(
          ErrorCode.OUT_OF_STEP,
          "the watermark of " + input.key() + " belongs to another source, cursor or mode",
          input.read().place(),
          "run first, which says how to go on");
    }
    return config == null ? null : config.expectedRange(position.watermark());
  }
}
