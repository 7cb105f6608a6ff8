package dev.tidemark.pipelines.verify;

import dev.tidemark.connectors.parquet.ParquetFormat;
import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.ValueException;
import dev.tidemark.core.batch.ValueFormatter;
import dev.tidemark.core.batch.ValueParser;
import dev.tidemark.core.batch.Vector;
import dev.tidemark.core.connector.StagingReceipt;
import dev.tidemark.core.connector.StagingWriter;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.DataType;
import dev.tidemark.core.type.Schema;
import dev.tidemark.core.type.TypeKind;
import dev.tidemark.pipelines.job.ScratchFolder;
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

  private final Comparison pair;
  private final ScratchFolder scratch;
  private final String prefix;
  private final int unit;
  private final Schema schema;
  private final RowChecksummer keys;
  private final RowChecksummer values;
  private final Batch converted;
  private @Nullable StagingWriter file;

  RowChecksumFile(Comparison pair, ScratchFolder scratch, String prefix, int unit) {
    this.pair = pair;
    this.scratch = scratch;
    this.prefix = prefix;
    this.unit = unit;
    schema = schemaOf(pair);
    keys = RowChecksummer.ofKey(pair);
    values = RowChecksummer.ofRow(pair);
    converted = new Batch(pair.columns());
  }

  /** The key's columns as {@code k0, k1, ...}, and then the rest. */
  static Schema schemaOf(Comparison pair) {
    Schema key = pair.key();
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
            pair.keys().stream().map(name -> rows.vector(pair.columns().indexOf(name))).toList());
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
      file =
          scratch.writer(
              prefix, unit, ParquetFormat.of(WholeSliceQuery.stagedAs(schema), "snappy"));
    }
    file.write(new Batch(schema, vectors));
  }

  /**
   * Takes rows as the target has them. A value that the query could not have given makes its row a
   * different one.
   */
  void addTarget(Batch all) {
    Batch rows = pair.absent() == null ? all : all.where(all.vector(pair.held().size())::isNull);
    BitSet unfit = new BitSet();
    List<Vector> vectors = new ArrayList<>();
    converted.clear();
    for (int i = 0; i < pair.held().size(); i++) {
      Vector from = rows.vector(i);
      Vector to = converted.vector(i);
      vectors.add(from.type().equals(to.type()) ? from : to);
      for (int row = 0; row < rows.rows() && !from.type().equals(to.type()); row++) {
        unfit.set(row, !convert(from, row, to) || unfit.get(row));
      }
    }
    add(new Batch(pair.columns(), vectors), TARGET, unfit);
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
