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
import dev.tidemark.engine.query.Query;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.TrackingColumns;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.OnDelete;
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

/** Works out how a sink is compared with its source, or refuses to. */
record ComparisonPlanner(Backends backends, Flow flow, FlowOutput output) {
  static TidemarkException refused(FlowOutput output, String why, String fix) {
    return new TidemarkException(
        ErrorCode.CANNOT_COMPARE,
        output.key() + " cannot be compared with its source, because " + why,
        output.write().place(),
        fix);
  }

  /** The entity that it is made from, row by row. It opens nothing. */
  FlowInput input() {
    if (!output.has(Capability.VERIFY)) {
      throw refused(output, "it is not a table", "verify a table that the same pipeline writes");
    }
    if (output.query().route() == QueryRoute.WHOLE) {
      output.query().requireKnownFunctions();
      throw refused(
          output, "its SQL is not row-wise", "mirror each source to a table, and verify those");
    }
    FlowInput input =
        flow.inputs().stream().filter(each -> output.reads(each.key())).findFirst().orElseThrow();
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
    SourceProjection projection =
        SourceProjection.decoded(input, flow.outputsOf(input), description, key);
    Comparison decoded = of(state, input, description, projection);
    // Between twin columns, values that our own types lack can be compared too, such as NaN.
    SourceProjection loose =
        SourceProjection.ofChanges(
            backends.connector(input.read().connection()),
            input,
            flow.outputsOf(input),
            description,
            key);
    if (loose.equals(projection)) {
      return decoded;
    }
    Schema columns = bind(input, loose).output();
    List<Integer> loosened =
        IntStream.range(0, columns.size())
            .filter(i -> !columns.get(i).equals(decoded.columns().get(i)))
            .boxed()
            .toList();
    if (loosened.isEmpty()
        || !loosened.stream()
            .allMatch(
                i ->
                    Objects.equals(
                        columns.get(i).nativeType(), decoded.held().get(i).nativeType()))) {
      return decoded;
    }
    List<Column> held = new ArrayList<>(decoded.held().columns());
    loosened.forEach(i -> held.set(i, columns.get(i).named(held.get(i).name())));
    return new Comparison(
        input,
        output,
        backends.readBack(output.write()),
        loose,
        bind(input, loose),
        decoded.keys(),
        decoded.due(),
        new Schema(held),
        decoded.absent(),
        decoded.inDatabases());
  }

  private BoundQuery bind(FlowInput input, SourceProjection projection) {
    return output
        .query()
        .bind(
            Map.of(input.key(), projection.inputOf(output.query())),
            Map.of(input.key(), projection.available()),
            null,
            false);
  }

  private Comparison of(
      EntityState state,
      FlowInput input,
      Source.Description description,
      SourceProjection projection) {
    Query query = output.query();
    BoundQuery bound = bind(input, projection);
    CursorRange due = due(input, projection, description.origin(), state);
    List<String> keys =
        new MergeKeyResolver(output, bound, projection)
            .find()
            .orElseThrow(
                () ->
                    refused(
                        output,
                        "no key tells its rows apart",
                        "pass the source's primary key through the SQL"));
    try (Source target = backends.source(backends.readBack(output.write()));
        Source source = backends.source(input.read())) {
      Schema all = target.describe().columns();
      Schema held = bound.output().map(column -> heldAs(all, column));
      boolean isAlike =
          query.route() == QueryRoute.PLAIN
              && input
                  .read()
                  .connection()
                  .connector()
                  .equals(output.write().connection().connector())
              && source.checksums().isPresent()
              && description.splitBy().stream()
                  .allMatch(name -> isSameIn(all, description.columns(), bound, name));
      return new Comparison(
          input,
          output,
          backends.readBack(output.write()),
          projection,
          bound,
          keys,
          due,
          held,
          absent(all),
          isAlike
              && IntStream.range(0, held.size())
                  .allMatch(i -> held.get(i).type().equals(bound.output().get(i).type())));
    }
  }

  private Column heldAs(Schema target, Column column) {
    return target
        .find(column.name())
        .orElseThrow(
            () ->
                refused(
                    output,
                    "it has no column " + Problem.quote(column.name()),
                    "set schema_policy: 'additive' on the sink, and run "
                        + output.refreshCommand()));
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

  private @Nullable Column absent(Schema target) {
    WriteSpec write = output.write();
    boolean isHistory = write.strategy() == WriteStrategy.SCD2;
    if (!isHistory && write.onDelete() != OnDelete.SOFT) {
      return null;
    }
    String name =
        (isHistory
                ? TrackingColumns.VALID_TO
                : TrackingColumns.deletedAt(Set.copyOf(target.names())))
            .name();
    return target
        .find(name)
        .orElseThrow(
            () ->
                refused(
                    output,
                    "it has no column " + Problem.quote(name),
                    "run " + output.refreshCommand()));
  }

  private @Nullable CursorRange due(
      FlowInput input, SourceProjection projection, String origin, EntityState state) {
    if (!input.isIncremental()) {
      return null;
    }
    EntityProgress.Basis track = state.committed().track();
    ReadPosition position = state.committed().positionOf(output.key());
    if (track == null || position == null) {
      throw refused(output, input.key() + " has no watermark", "run first");
    }
    CursorConfig config =
        projection.cursor() == null ? null : CursorConfig.of(input, projection.cursor());
    boolean isSameTrack =
        config == null
            ? track.isLog()
            : track.hasSameMode(EntityProgress.Basis.of(config.cursor(), null))
                && track.type() == config.cursor().type();
    if (!isSameTrack || !track.isFrom(origin)) {
      throw new TidemarkException(
          ErrorCode.OUT_OF_STEP,
          "the watermark of " + input.key() + " is of another source, cursor or mode",
          input.read().place(),
          "run first, which says how to go on");
    }
    return config == null ? null : config.expectedRange(position.watermark());
  }
}
