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
import org.jspecify.annotations.Nullable;

/** Writes the key and the checksum of each row to a file, for {@link KeyDifferences} to compare. */
final class RowChecksumFile implements AutoCloseable {
  private static final DataType BIGINT = DataType.of(TypeKind.BIGINT);
  static final int SOURCE = 0;
  static final int TARGET = 1;

  /** A source row that a later run will deliver. Its key is not compared. */
  static final int WAITING = 2;

  private final Comparison comparison;
  private final ScratchFolder scratch;
  private final String prefix;
  private final int split;
  private final Schema schema;
  private final RowChecksummer keys;
  private final RowChecksummer values;
  private final Batch converted;
  private @Nullable StagingWriter file;

  RowChecksumFile(Comparison comparison, ScratchFolder scratch, String prefix, int split) {
    this.comparison = comparison;
    this.scratch = scratch;
    this.prefix = prefix;
    this.split = split;
    schema = schemaOf(comparison);
    keys = RowChecksummer.ofKey(comparison);
    values = RowChecksummer.ofRow(comparison);
    converted = new Batch(comparison.columns());
  }

  /** The key columns, named {@code k0, k1, ...}, followed by the checksums, side and split. */
  static Schema schemaOf(Comparison comparison) {
    List<Column> columns = new ArrayList<>();
    comparison
        .key()
        .columns()
        .forEach(key -> columns.add(Column.of("k" + columns.size(), key.type())));
    for (String name : List.of("key_sum", "row_sum", "side", "unit")) {
      columns.add(Column.of(name, BIGINT));
    }
    return new Schema(columns);
  }

  /** Adds rows that have the query's output columns. */
  void add(Batch rows, int side) {
    add(rows, side, new BitSet());
  }

  private void add(Batch rows, int side, BitSet unconvertible) {
    if (rows.rows() == 0) {
      return;
    }
    List<Vector> vectors = new ArrayList<>();
    comparison.keys().forEach(name -> vectors.add(rows.vector(comparison.columns().indexOf(name))));
    long[] keySums = keys.of(rows);
    long[] rowSums = values.of(rows);
    vectors.add(Vector.of(BIGINT, rows.rows(), row -> keySums[row]));
    vectors.add(
        Vector.of(
            BIGINT, rows.rows(), row -> unconvertible.get(row) ? ~rowSums[row] : rowSums[row]));
    vectors.add(Vector.of(BIGINT, rows.rows(), row -> side));
    vectors.add(Vector.of(BIGINT, rows.rows(), row -> split));
    if (file == null) {
      file = scratch.writer(prefix, split, WholeSliceQuery.fileFormat(schema));
    }
    file.write(new Batch(schema, vectors));
  }

  /** Adds rows of the target. A value that does not fit the query's type makes its row differ. */
  void addTarget(Batch all) {
    Batch rows =
        comparison.deletionMarker() == null
            ? all
            : all.where(all.vector(comparison.targetColumns().size())::isNull);
    BitSet unconvertible = new BitSet();
    List<Vector> vectors = new ArrayList<>();
    converted.clear();
    for (int i = 0; i < comparison.targetColumns().size(); i++) {
      Vector from = rows.vector(i);
      Vector to = converted.vector(i);
      vectors.add(from.type().equals(to.type()) ? from : to);
      for (int row = 0; row < rows.rows() && !from.type().equals(to.type()); row++) {
        unconvertible.set(row, !convert(from, row, to) || unconvertible.get(row));
      }
    }
    add(new Batch(comparison.columns(), vectors), TARGET, unconvertible);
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

  /** Completes the file. Returns null if there were no rows. */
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
