package dev.tidemark.engine.flow;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.engine.query.ExternalQuery;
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
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Chooses which columns of a source are read, and in which types the SQL receives them.
 *
 * @param available the columns that {@code SELECT *} stands for
 * @param scanned the columns that are requested from the source
 * @param delivered the scanned columns, in their declared types
 * @param cursor the delivered column that is the cursor, if the read has a cursor
 * @param pushesDown whether the source orders the cursor as Tidemark does, and so can filter by it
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
  /** For an ordinary read. {@code connector} is the source's connector. */
  public static SourceProjection of(
      ConnectorFactory connector,
      FlowInput input,
      List<FlowOutput> outputs,
      Source.Description description) {
    return of(input, outputs, description, null, passing(connector, Column::undecoded));
  }

  /** For the snapshot of a table whose change log identifies a row by {@code key}. */
  public static SourceProjection ofSnapshot(
      ConnectorFactory connector,
      FlowInput input,
      List<FlowOutput> outputs,
      Source.Description description,
      List<String> key) {
    return of(input, outputs, description, key, passing(connector, Column::undecoded));
  }

  /** For the changes of a table, which a change log encodes in its own format. */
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
    return of(input, outputs, description, key, passing(connector, logged));
  }

  /** Applies {@code form} to the columns that the connector can pass on without decoding. */
  private static UnaryOperator<Column> passing(
      ConnectorFactory connector, UnaryOperator<Column> form) {
    return column -> connector.passesWireFormat(column) ? form.apply(column) : column;
  }

  /** For comparing rows, which needs every column decoded. */
  public static SourceProjection decoded(
      FlowInput input, List<FlowOutput> outputs, Source.Description description, List<String> key) {
    return of(input, outputs, description, key, UnaryOperator.identity());
  }

  /**
   * Builds a projection.
   *
   * @param key the columns to read and to use as the primary key; null for the source's own key
   * @param passing gives the form of a column that is passed from source to sink undecoded
   */
  private static SourceProjection of(
      FlowInput input,
      List<FlowOutput> outputs,
      Source.Description description,
      @Nullable List<String> key,
      UnaryOperator<Column> passing) {
    Schema sourceColumns = description.columns();
    Schema available = availableOf(input, sourceColumns);
    UnaryOperator<Column> typed =
        column ->
            available.names().contains(column.name())
                ? available.get(available.indexOf(column.name()))
                : column;
    Column cursor = cursorOf(input, sourceColumns).orElse(null);
    List<Query.ColumnUse> uses =
        outputs.isEmpty()
            ? List.of(ExternalQuery.EVERY_COLUMN)
            : outputs.stream().map(output -> output.query().columnUse()).toList();
    Set<String> required = new HashSet<>(key == null ? List.of() : key);
    if (cursor != null) {
      required.add(cursor.name());
      required.addAll(description.splitBy());
    }
    Predicate<String> isQueried =
        name -> available.names().contains(name) && uses.stream().anyMatch(use -> use.reads(name));
    Schema used =
        sourceColumns.filter(c -> isQueried.test(c.name()) || required.contains(c.name()));
    if (used.names().stream().noneMatch(available.names()::contains)) {
      used = used.plus(sourceColumns.get(sourceColumns.indexOf(available.get(0).name())));
    }
    boolean isUntouched = !outputs.isEmpty() && isUntouched(input, outputs);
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
        cursor != null
            && CursorType.ordersTheSame(
                sourceColumns.get(sourceColumns.indexOf(cursor.name())), cursor);
    List<String> primaryKey = requireNonNullElse(key, description.primaryKey());
    boolean hasSplitKey = !description.splitBy().isEmpty();
    return new SourceProjection(
        available,
        scanned,
        delivered,
        primaryKey,
        cursor,
        pushesDown,
        hasSplitKey,
        description.masked());
  }

  /** Applies {@code columns} and {@code exclude_columns} to a source's columns. */
  public static Schema availableOf(FlowInput input, Schema sourceColumns) {
    String entity = input.stateKey();
    Options options = input.read().options();
    FileLine place = options.placeOf(ReadSpec.EXCLUDE_COLUMNS);
    List<String> excluded =
        options.find(ReadSpec.EXCLUDE_COLUMNS).stream()
            .flatMap(List::stream)
            .map(name -> sourceColumns.require(name, entity, place).name())
            .toList();
    List<Column> declared =
        input.read().columns().stream()
            .map(entry -> entry.applyTo(sourceColumns.require(entry.name(), entity, entry.place())))
            .toList();
    Schema available =
        (declared.isEmpty() ? sourceColumns : new Schema(declared))
            .filter(column -> !excluded.contains(column.name()));
    if (available.size() == 0) {
      throw new TidemarkException(
          ErrorCode.MISSING_COLUMN,
          "every column of " + entity + " is excluded",
          place,
          "keep at least one");
    }
    return available;
  }

  /** Finds the cursor among a source's columns, and gives it the declared type. */
  public static Optional<Column> cursorOf(FlowInput input, Schema sourceColumns) {
    return input
        .cursor()
        .map(name -> sourceColumns.require(name, input.stateKey(), input.cursorPlace()))
        .map(c -> input.read().declaration(c.name()).map(entry -> entry.applyTo(c)).orElse(c));
  }

  /** Columns need no decoding if no SQL uses them and every sink has the source's connector. */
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
   * Whether a sink's row for a key is sure to be the source's previous row for that key. If so, the
   * sink can fill in the unchanged values that a change log omits.
   */
  public boolean hasOmittedValues(FlowOutput output) {
    return output.write().onDelete() != OnDelete.IGNORE
        || (output.query().route() == QueryRoute.PLAIN
            && output.write().options().find(WriteSpec.KEYS).map(primaryKey::equals).orElse(true));
  }

  /** The input columns of one query. */
  public Schema inputOf(Query query) {
    if (query.route() == QueryRoute.PLAIN) {
      return delivered;
    }
    Query.ColumnUse use = query.columnUse();
    List<Column> columns =
        available.columns().stream()
            .filter(column -> delivered.names().contains(column.name()))
            .toList();
    // DuckDB has no number of unlimited precision. Such a column stays text unless the SQL computes
    // with it.
    return new Schema(columns)
        .map(
            column ->
                column.kind() == TypeKind.NUMERIC && use.computesWith(column.name())
                    ? Column.of(column.name(), DataType.DEFAULT_DECIMAL)
                    : column);
  }

  /** Streams only the cursor column, for a source that cannot compare the values. */
  public void readCursor(Source source, @Nullable CursorRange range, Consumer<Vector> consumer) {
    Column column = requireNonNull(cursor);
    ScanRequest scan =
        new ScanRequest(Schema.of(scanned.get(scanned.indexOf(column.name()))), range);
    readAll(source, scan, Schema.of(column), batch -> consumer.accept(batch.vector(0)));
  }

  /** Streams a small range on this thread. Rows outside the range may be included. */
  public void read(Source source, CursorRange range, Consumer<Batch> consumer) {
    readAll(source, new ScanRequest(scanned, pushesDown ? range : null), delivered, consumer);
  }

  /** Streams all the splits of a scan on this thread, converted to {@code types}. */
  public static void readAll(
      Source source, ScanRequest scan, Schema types, Consumer<Batch> consumer) {
    for (String split : source.split(scan, 1, 1).ids()) {
      try (BatchReader reader = source.read(scan, split)) {
        reader.forEach(converting(types, consumer));
      }
    }
  }

  /** Wraps a consumer so that each batch is first converted to the declared types. */
  public static Consumer<Batch> converting(Schema declared, Consumer<Batch> consumer) {
    BatchConverter conversion =
        new BatchConverter(
            declared,
            "correct the value at the source, or give the column another type under 'columns'");
    return batch -> consumer.accept(conversion.apply(batch));
  }
}
