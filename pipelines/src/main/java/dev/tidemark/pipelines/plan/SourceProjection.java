package dev.tidemark.pipelines.plan;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchConverter;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.batch.Vector;
import dev.tidemark.core.connector.ConnectorFactory;
import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.ScanRequest;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.cursor.CursorRange;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.project.ConnectionSpec;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.ColumnDeclaration;
import dev.tidemark.core.type.DataType;
import dev.tidemark.core.type.Schema;
import dev.tidemark.core.type.TypeKind;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.sql.ColumnUse;
import dev.tidemark.sql.Query;
import dev.tidemark.sql.QueryRoute;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The columns of one entity, on their way from the source to the SQL.
 *
 * @param available what {@code SELECT *} stands for
 * @param scanned what the source is asked for
 * @param delivered the same columns in their declared types
 * @param cursor one of the delivered columns, if the read is incremental
 * @param pushesDown whether the source sees the cursor's values as we do, so that it can apply
 *     bounds
 * @param masked the columns whose values the source replaces with a mask
 */
public record SourceProjection(
    Schema available,
    Schema scanned,
    Schema delivered,
    List<String> primaryKey,
    @Nullable Column cursor,
    boolean pushesDown,
    boolean splitsByKey,
    List<String> masked)
    implements Serializable {
  public static SourceProjection of(
      FlowInput input, List<FlowOutput> outputs, Source.Description description) {
    return of(input, outputs, description, List.of(), Column::undecoded);
  }

  /** For the snapshot of a table whose log knows a row by {@code key}. */
  static SourceProjection ofSnapshot(
      FlowInput input, List<FlowOutput> outputs, Source.Description description, List<String> key) {
    return of(input, outputs, keyedBy(key, description), key, Column::undecoded);
  }

  /** For its changes, which a log has in a format of its own. */
  public static SourceProjection ofChanges(
      FlowInput input, List<FlowOutput> outputs, Source.Description description, List<String> key) {
    ConnectorFactory connector = Connectors.of(input.read().connection());
    return of(
        input,
        outputs,
        keyedBy(key, description),
        key,
        column -> key.contains(column.name()) ? column : connector.asLogged(column));
  }

  /** For comparing rows, which needs every column decoded. */
  public static SourceProjection decoded(
      FlowInput input, List<FlowOutput> outputs, Source.Description description, List<String> key) {
    return of(input, outputs, keyedBy(key, description), key, UnaryOperator.identity());
  }

  private static Source.Description keyedBy(List<String> key, Source.Description description) {
    return new Source.Description(
        description.columns(),
        key,
        description.splitBy(),
        description.origin(),
        description.warnings(),
        description.masked());
  }

  /** {@code passing} gives the form of a column that nothing between source and sink looks at. */
  private static SourceProjection of(
      FlowInput input,
      List<FlowOutput> outputs,
      Source.Description description,
      List<String> needed,
      UnaryOperator<Column> passing) {
    Schema own = description.columns();
    String entity = input.key().toString();
    List<ColumnDeclaration> declared = input.read().columns();
    Schema available =
        declared.isEmpty()
            ? own
            : new Schema(
                declared.stream()
                    .map(entry -> entry.applyTo(own.require(entry.name(), entity, entry.place())))
                    .toList());
    UnaryOperator<Column> typed =
        column ->
            available.names().contains(column.name())
                ? available.get(available.indexOf(column.name()))
                : column;
    Column cursor = cursorOf(input, own).orElse(null);
    List<ColumnUse> uses = outputs.stream().map(output -> new ColumnUse(output.query())).toList();
    Schema used =
        own.filter(
            column ->
                (available.names().contains(column.name())
                        && uses.stream().anyMatch(use -> use.reads(column.name())))
                    || needed.contains(column.name())
                    || (cursor != null
                        && (cursor.name().equals(column.name())
                            || description.splitBy().contains(column.name()))));
    if (used.names().stream().noneMatch(available.names()::contains)) {
      used = used.plus(own.get(own.indexOf(available.get(0).name())));
    }
    Predicate<Column> passes =
        passesUndecoded(input, outputs).and(column -> !column.equals(cursor));
    Schema scanned =
        used.map(
            column ->
                !typed.apply(column).equals(column)
                    ? Column.of(column.name(), DataType.TEXT)
                    : passes.test(column) ? passing.apply(column) : column);
    Schema delivered =
        used.map(
            column ->
                typed.apply(column).equals(column) && passes.test(column)
                    ? passing.apply(column)
                    : typed.apply(column));
    boolean pushesDown =
        cursor != null && CursorType.comparesAlike(own.get(own.indexOf(cursor.name())), cursor);
    return new SourceProjection(
        available,
        scanned,
        delivered,
        description.primaryKey(),
        cursor,
        pushesDown,
        !description.splitBy().isEmpty(),
        description.masked());
  }

  /** The cursor among a source's columns, in its declared type. */
  public static Optional<Column> cursorOf(FlowInput input, Schema own) {
    return input
        .cursor()
        .map(name -> own.require(name, input.key().toString(), input.cursorPlace()))
        .map(
            column ->
                input
                    .read()
                    .declaration(column.name())
                    .map(entry -> entry.applyTo(column))
                    .orElse(column));
  }

  /**
   * A column need not be decoded if no SQL looks at it and every sink speaks the source's format.
   */
  private static Predicate<Column> passesUndecoded(FlowInput input, List<FlowOutput> outputs) {
    ConnectionSpec source = input.read().connection();
    boolean direct =
        outputs.stream()
            .allMatch(
                output ->
                    output.query().route() == QueryRoute.PLAIN
                        && !output.isChecked()
                        && output.write().connection().connector().equals(source.connector()));
    return column -> direct && Connectors.of(source).passesWireFormat(column);
  }

  /**
   * Whether a sink's last row for a key is sure to be the source's, so that it has the values that
   * a log leaves out.
   */
  public boolean fills(FlowOutput output) {
    return output.write().onDelete() != OnDelete.IGNORE
        || (output.query().route() == QueryRoute.PLAIN
            && output.write().options().find(WriteSpec.KEYS).map(primaryKey::equals).orElse(true));
  }

  /** The columns that one query is given. */
  public Schema inputOf(Query query) {
    if (query.route() == QueryRoute.PLAIN) {
      return delivered;
    }
    ColumnUse use = new ColumnUse(query);
    List<Column> columns =
        available.columns().stream()
            .filter(column -> delivered.names().contains(column.name()))
            .toList();
    // DuckDB has no number of unlimited precision. One that is only passed on stays text.
    return new Schema(columns)
        .map(
            column ->
                column.kind() == TypeKind.NUMERIC && use.computesWith(column.name())
                    ? Column.of(column.name(), DataType.DEFAULT_DECIMAL)
                    : column);
  }

  /** Streams the cursor's column alone, for a source that cannot compare its values. */
  void readCursor(Source source, @Nullable CursorRange range, Consumer<Vector> consumer) {
    Column column = requireNonNull(cursor);
    ScanRequest scan =
        new ScanRequest(Schema.of(scanned.get(scanned.indexOf(column.name()))), range);
    for (String split : source.divide(scan, 1, 1).splits()) {
      try (BatchReader reader = source.read(scan, split)) {
        reader.forEach(converting(Schema.of(column), batch -> consumer.accept(batch.vector(0))));
      }
    }
  }

  /** Gives each batch the declared types first. */
  public static Consumer<Batch> converting(Schema declared, Consumer<Batch> consumer) {
    BatchConverter conversion =
        new BatchConverter(
            declared,
            "correct the value at the source, or give the column another type under 'columns'");
    return batch -> consumer.accept(conversion.apply(batch));
  }
}
