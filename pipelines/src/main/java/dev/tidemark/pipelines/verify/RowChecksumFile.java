package dev.tidemark.pipelines.verify;

import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import dev.tidemark.sql.WholeSliceQuery;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file with the key and a checksum of each row, by which {@link KeyDifferences} compares the two
 * sides.
 */
final class RowChecksumFile implements AutoCloseable {
  static final int SOURCE = 0;
  static final int TARGET = 1;

  /** A row of the source that a later run is to bring, so that its key does not count. */
  static final int WAITING = 2;

  private final Comparison comparison;
  private final ScratchFolder scratch;
  private final String prefix;
  private final int unit;
  private final Schema schema;
  private final RowChecksummer keys;
  private final RowChecksummer values;
  private final Batch converted;
  private @Nullable StagingWriter file;

  RowChecksumFile(Comparison comparison, ScratchFolder scratch, String prefix, int unit) {
    this.comparison = comparison;
    this.scratch = scratch;
    this.prefix = prefix;
    this.unit = unit;
    schema = schemaOf(comparison);
    keys = RowChecksummer.ofKey(comparison);
    values = RowChecksummer.ofRow(comparison);
    converted = new Batch(comparison.columns());
  }

  /** The key's columns as {@code k0, k1, ...}, and then the rest. */
  static Schema schemaOf(Comparison comparison) {
    Schema key = comparison.key();
    Stream<Column> rest =
        Stream.of("key_sum", "row_sum", "side", "unit")
            .map(name -> Column.of(name, DataType.of(TypeKind.BIGINT)));
    return new Schema(
        Stream.concat(
                IntStream.range(0, key.size()).mapToObj(i -> Column.of("k" + i, key.get(i).type())),
                rest)
            .toList());
  }

  /** Takes rows in the query's columns. */
  void add(Batch rows, int side) {
    add(rows, side, new BitSet());
  }

  private void add(Batch rows, int side, BitSet unfit) {
    if (rows.rows() == 0) {
      return;
    }
    List<Vector> vectors =
        new ArrayList<>(
            comparison.keys().stream()
                .map(name -> rows.vector(comparison.columns().indexOf(name)))
                .toList());
    long[] keySums = keys.of(rows);
    long[] rowSums = values.of(rows);
    for (IntToLongFunction value :
        List.<IntToLongFunction>of(
            row -> keySums[row],
            row -> unfit.get(row) ? ~rowSums[row] : rowSums[row],
            row -> side,
            row -> unit)) {
      vectors.add(Vector.of(DataType.of(TypeKind.BIGINT), rows.rows(), value));
    }
    if (file == null) {
      file = scratch.writer(prefix, unit, WholeSliceQuery.fileFormat(schema));
    }
    file.write(new Batch(schema, vectors));
  }

  /**
   * Takes rows as the target has them. A value that the query could not have given makes its row a
   * different one.
   */
  void addTarget(Batch all) {
    Batch rows =
        comparison.absent() == null ? all : all.where(all.vector(comparison.held().size())::isNull);
    BitSet unfit = new BitSet();
    List<Vector> vectors = new ArrayList<>();
    converted.clear();
    for (int i = 0; i < comparison.held().size(); i++) {
      Vector from = rows.vector(i);
      Vector to = converted.vector(i);
      vectors.add(from.type().equals(to.type()) ? from : to);
      for (int row = 0; row < rows.rows() && !from.type().equals(to.type()); row++) {
        unfit.set(row, !convert(from, row, to) || unfit.get(row));
      }
    }
    add(new Batch(comparison.columns(), vectors), TARGET, unfit);
  }

  private static boolean convert(Vector from, int row, Vector to) {
    try {
      if (from.isNull(row)) {
        to.addNull();
      } else {
        ValueParser.add(to, ValueFormatter.of(from, row));
      }
      return true;
    } catch (ValueException e) {
      to.truncate(row);
      to.addNull();
      return false;
    }
  }

  /** Null if there was no row. */
  @Nullable StagingReceipt finish() {
    return file == null ? null : file.finish();
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
    }
  }
}
