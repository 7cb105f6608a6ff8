package dev.tidemark.beam;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.spi.type.TypeNames;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.Field;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.Schema.LogicalType;
import org.apache.beam.sdk.schemas.logicaltypes.FixedPrecisionNumeric;
import org.apache.beam.sdk.schemas.logicaltypes.NanosInstant;
import org.apache.beam.sdk.schemas.logicaltypes.PassThroughLogicalType;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.values.Row;

/**
 * Converts between columns and Beam's fields. A field keeps its column's exact type in its options,
 * so that a field which is passed on makes the same column in a target.
 */
final class BeamSchemas {
  private static final String TYPE = "tidemark_type";
  private static final String DIALECT = "tidemark_dialect";
  private static final String NATIVE_TYPE = "tidemark_native_type";

  private static final Map<String, TypeKind> LOGICAL_KINDS =
      Map.of(
          SqlTypes.DATE.getIdentifier(),
          TypeKind.DATE,
          SqlTypes.TIME.getIdentifier(),
          TypeKind.TIME,
          SqlTypes.DATETIME.getIdentifier(),
          TypeKind.TIMESTAMP,
          SqlTypes.TIMESTAMP.getIdentifier(),
          TypeKind.TIMESTAMPTZ,
          NanosInstant.IDENTIFIER,
          TypeKind.TIMESTAMPTZ,
          SqlTypes.UUID.getIdentifier(),
          TypeKind.UUID);

  private BeamSchemas() {}

  static Schema toBeam(dev.tidemark.spi.type.Schema columns) {
    return columns.columns().stream().map(BeamSchemas::fieldOf).collect(Schema.toSchema());
  }

  private static Field fieldOf(Column column) {
    Schema.Options.Builder options =
        Schema.Options.builder().setOption(TYPE, FieldType.STRING, TypeNames.exact(column.type()));
    if (column.nativeType() != null) {
      options
          .setOption(DIALECT, FieldType.STRING, column.nativeType().dialect())
          .setOption(NATIVE_TYPE, FieldType.STRING, column.nativeType().sql());
    }
    return Field.nullable(column.name(), typeOf(column.type())).withOptions(options);
  }

  private static FieldType typeOf(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> FieldType.BOOLEAN;
      case SMALLINT -> FieldType.INT16;
      case INTEGER -> FieldType.INT32;
      case BIGINT -> FieldType.INT64;
      case FLOAT -> FieldType.FLOAT;
      case DOUBLE -> FieldType.DOUBLE;
      case DECIMAL ->
          FieldType.logicalType(FixedPrecisionNumeric.of(type.precision(), type.scale()));
      // A number with no precision can be NaN or infinite, which a BigDecimal cannot.
      case NUMERIC, TEXT, JSON -> FieldType.STRING;
      case UUID -> FieldType.logicalType(SqlTypes.UUID);
      case BINARY, WIRE -> FieldType.BYTES;
      case DATE -> FieldType.logicalType(SqlTypes.DATE);
      case TIME -> FieldType.logicalType(SqlTypes.TIME);
      case TIMESTAMP -> FieldType.logicalType(SqlTypes.DATETIME);
      case TIMESTAMPTZ -> FieldType.logicalType(SqlTypes.TIMESTAMP);
      case LIST -> FieldType.array(typeOf(type.item()).withNullable(true));
    };
  }

  /** Throws if a field has a type that no column can hold. */
  static dev.tidemark.spi.type.Schema fromBeam(Schema schema, EntitySettings target) {
    if (schema.getFieldCount() == 0) {
      throw target.error(
          ErrorCode.BAD_VALUE, "the rows for " + target.key() + " have no field", "add a field");
    }
    dev.tidemark.spi.type.Schema columns =
        new dev.tidemark.spi.type.Schema(
            schema.getFields().stream().map(field -> columnOf(field, target)).toList());
    columns.requireDistinctNames(target.key().toString(), Identifiers::fold);
    return columns;
  }

  private static Column columnOf(Field field, EntitySettings target) {
    DataType type =
        dataTypeOf(field.getType())
            .orElseThrow(
                () ->
                    target.error(
                        ErrorCode.NOT_SUPPORTED,
                        "the field "
                            + Problem.quote(field.getName())
                            + " has the type "
                            + field.getType()
                            + ", which no column of "
                            + target.key()
                            + " can hold",
                        "convert it to text, or flatten it with Select.flattenedSchema()"));
    Schema.Options options = field.getOptions();
    // The options count only if the program has not given the field another type since.
    DataType original =
        Optional.ofNullable(options.<String>getValueOrDefault(TYPE, null))
            .flatMap(TypeNames::parse)
            .filter(known -> dataTypeOf(typeOf(known)).equals(Optional.of(type)))
            .orElse(null);
    if (original == null) {
      return Column.of(field.getName(), type);
    }
    NativeType nativeType =
        options.hasOption(NATIVE_TYPE) && !mayRound(original)
            ? new NativeType(options.getValue(DIALECT), options.getValue(NATIVE_TYPE))
            : null;
    return new Column(field.getName(), original, nativeType);
  }

  /** A stage with a type such as {@code timestamp(0)} would round a new value, with no error. */
  private static boolean mayRound(DataType type) {
    return switch (type.kind()) {
      case TIME, TIMESTAMP, TIMESTAMPTZ, NUMERIC, FLOAT, DOUBLE -> true;
      case LIST -> mayRound(type.item());
      default -> false;
    };
  }

  private static Optional<DataType> dataTypeOf(FieldType type) {
    return switch (type.getTypeName()) {
      case BOOLEAN -> of(TypeKind.BOOLEAN);
      case BYTE, INT16 -> of(TypeKind.SMALLINT);
      case INT32 -> of(TypeKind.INTEGER);
      case INT64 -> of(TypeKind.BIGINT);
      case FLOAT -> of(TypeKind.FLOAT);
      case DOUBLE -> of(TypeKind.DOUBLE);
      case DECIMAL -> of(TypeKind.NUMERIC);
      case STRING -> of(TypeKind.TEXT);
      case BYTES -> of(TypeKind.BINARY);
      case DATETIME -> of(TypeKind.TIMESTAMPTZ);
      case ARRAY, ITERABLE ->
          dataTypeOf(requireNonNull(type.getCollectionElementType())).map(DataType::listOf);
      case LOGICAL_TYPE -> dataTypeOf(requireNonNull(type.getLogicalType()));
      case MAP, ROW -> Optional.empty();
    };
  }

  private static Optional<DataType> dataTypeOf(LogicalType<?, ?> logical) {
    if (logical instanceof FixedPrecisionNumeric) {
      Row digits = requireNonNull(logical.getArgument());
      return Optional.of(
          DataType.decimal(
              requireNonNull(digits.getInt32("precision")),
              requireNonNull(digits.getInt32("scale"))));
    }
    return logical instanceof PassThroughLogicalType
        ? dataTypeOf(logical.getBaseType())
        : Optional.ofNullable(LOGICAL_KINDS.get(logical.getIdentifier())).map(DataType::of);
  }

  private static Optional<DataType> of(TypeKind kind) {
    return Optional.of(DataType.of(kind));
  }
}
