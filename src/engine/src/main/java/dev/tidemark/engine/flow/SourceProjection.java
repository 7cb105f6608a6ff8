package dev.tidemark.engine.flow;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.query.Query;
import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SupportsChangeLog;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchConverter;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.ColumnDeclaration;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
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
  /** {@code connector} is the source's. */
  public static SourceProjection of(
      ConnectorFactory connector,
      FlowInput input,
      List<FlowOutput> outputs,
      Source.Description description) {
    return of(input, outputs, description, List.of(), passing(connector, Column::undecoded));
  }

  /** For the snapshot of a table whose log knows a row by {@code key}. */
  public static SourceProjection ofSnapshot(
      ConnectorFactory connector,
      FlowInput input,
      List<FlowOutput> outputs,
      Source.Description description,
      List<String> key) {
    return of(
        input, outputs, keyedBy(key, description), key, passing(connector, Column::undecoded));
  }

  /** For its changes, which a log has in a format of its own. */
  public static SourceProjection ofChanges(
      ConnectorFactory connector,
      FlowInput input,
      List<FlowOutput> outputs,
      Source.Description description,
      List<String> key) {
    UnaryOperator<Column> logged =
        column ->
            connector instanceof SupportsChangeLog log && !key.contains(column.name())
                ? log.asLogged(column)
                : column;
    return of(input, outputs, keyedBy(key, description), key, passing(connector, logged));
  }

  /** Gives {@code form} to the columns that the connector can pass on without decoding them. */
  private static UnaryOperator<Column> passing(
      ConnectorFactory connector, UnaryOperator<Column> form) {
    return column -> connector.passesWireFormat(column) ? form.apply(column) : column;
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
    List<Query.ColumnUse> uses =
        outputs.stream().map(output -> output.query().columnUse()).toList();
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
    boolean isUntouched = isUntouched(input, outputs);
    Predicate<Column> passes = column -> isUntouched && !column.equals(cursor);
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
        cursor != null && CursorType.ordersTheSame(own.get(own.indexOf(cursor.name())), cursor);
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
  private static boolean isUntouched(FlowInput input, List<FlowOutput> outputs) {
    String connector = input.read().connection().connector();
    return outputs.stream()
        .allMatch(
            output ->
                output.query().route() == QueryRoute.PLAIN
                    && !output.isChecked()
                    && output.write().connection().connector().equals(connector));
  }

  /**
   * Whether a sink's last row for a key is sure to be the source's, so that it has the values that
   * a log leaves out.
   */
  public boolean hasOmittedValues(FlowOutput output) {
    return output.write().onDelete() != OnDelete.IGNORE
        || (output.query().route() == QueryRoute.PLAIN
            && output.write().options().find(WriteSpec.KEYS).map(primaryKey::equals).orElse(true));
  }

  /** The columns that one query is given. */
  public Schema inputOf(Query query) {
    if (query.route() == QueryRoute.PLAIN) {
      return delivered;
    }
    Query.ColumnUse use = query.columnUse();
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
  public void readCursor(Source source, @Nullable CursorRange range, Consumer<Vector> consumer) {
    Column column = requireNonNull(cursor);
    ScanRequest scan =
        new ScanRequest(Schema.of(scanned.get(scanned.indexOf(column.name()))), range);
    readAll(source, scan, Schema.of(column), batch -> consumer.accept(batch.vector(0)));
  }

  /**
   * Streams a few rows on this thread, in the delivered types. Rows outside the range may come too.
   */
  public void read(Source source, CursorRange range, Consumer<Batch> consumer) {
    readAll(source, new ScanRequest(scanned, pushesDown ? range : null), delivered, consumer);
  }

  /** Streams all the splits of a scan on this thread, converted to some types. */
  public static void readAll(
      Source source, ScanRequest scan, Schema types, Consumer<Batch> consumer) {
    for (String split : source.split(scan, 1, 1).ids()) {
      try (BatchReader reader = source.read(scan, split)) {
        reader.forEach(converting(types, consumer));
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
