package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchConverter;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.LargeValueErrors;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a JDBC result into batches. */
public final class JdbcBatchReader implements BatchReader {
  private static final String FIX =
      "correct the value at the source, or declare the column as varchar under 'columns' to load"
          + " its exact text";

  private final ReadSpec read;
  private final JdbcSession session;
  private final ResultSet result;
  private final ReadDialect.Reader[] readers;
  private final Batch batch;
  private final BatchConverter converter;
  private final long[] zeroDateCounts;
  private final FetchSizer fetchSizer;
  private final Vector[] vectors;

  /** The vectors whose values differ in size. Only they are measured after each row. */
  private final Vector[] variable;

  private boolean ended;

  /** The result, {@code fields} and {@code wanted} have the same columns, in the same order. */
  public JdbcBatchReader(
      ReadSpec read,
      JdbcSession session,
      ResultSet result,
      List<ReadDialect.Field> fields,
      Schema wanted) {
    this.read = read;
    this.session = session;
    this.result = result;
    readers = fields.stream().map(ReadDialect.Field::reader).toArray(ReadDialect.Reader[]::new);
    IntFunction<Column> asRead = i -> Column.of(wanted.get(i).name(), fields.get(i).type());
    batch = new Batch(new Schema(IntStream.range(0, wanted.size()).mapToObj(asRead).toList()));
    vectors = IntStream.range(0, readers.length).mapToObj(batch::vector).toArray(Vector[]::new);
    variable =
        Arrays.stream(vectors).filter(vector -> !vector.type().fitsLong()).toArray(Vector[]::new);
    converter = new BatchConverter(wanted, FIX);
    zeroDateCounts = new long[readers.length];
    fetchSizer = new FetchSizer(result, batch.schema());
  }

  @Override
  public @Nullable Batch next() {
    batch.clear();
    try {
      long bytes = 0;
      for (int rows = 1; !ended && rows <= Batch.MAX_ROWS && bytes < Batch.MAX_BYTES; rows++) {
        ended = !result.next();
        if (!ended) {
          addRow();
          long before = bytes;
          bytes = (long) rows * vectors.length * Long.BYTES + variableBytes();
          fetchSizer.add(bytes - before);
        }
      }
    } catch (SQLException e) {
      throw session.explain(e);
    } catch (OutOfMemoryError e) {
      throw LargeValueErrors.outOfMemory(batch.schema(), e);
    }
    return batch.rows() == 0 ? null : converter.apply(batch);
  }

  private long variableBytes() {
    long bytes = 0;
    for (Vector vector : variable) {
      bytes += vector.bytes();
    }
    return bytes;
  }

  private void addRow() throws SQLException {
    for (int i = 0; i < readers.length; i++) {
      try {
        zeroDateCounts[i] += readers[i].read(result, i + 1, vectors[i]) ? 0 : 1;
      } catch (ValueException e) {
        throw e.in(batch.schema().get(i).name(), FIX);
      } catch (OutOfMemoryError e) {
        throw LargeValueErrors.outOfMemory(Schema.of(batch.schema().get(i)), e);
      }
    }
  }

  @Override
  public List<CountedWarning> warnings() {
    return IntStream.range(0, zeroDateCounts.length)
        .filter(i -> zeroDateCounts[i] > 0)
        .mapToObj(i -> zeroDates(read, batch.schema().get(i).name(), zeroDateCounts[i]))
        .toList();
  }

  /** Returns the warning for invalid dates, such as MySQL's 0000-00-00. */
  public static CountedWarning zeroDates(ReadSpec read, String column, long rows) {
    return new CountedWarning(
        new Problem(
            ErrorCode.READ_AS_NULL,
            Strings.format(
                "column %s of %s holds 0000-00-00 in %s, which is read as NULL",
                Problem.quote(column), read.key(), CountedWarning.COUNT),
            read.place(),
            "correct the dates at the source, or declare the column as varchar under 'columns' to"
                + " keep them"),
        "row",
        rows);
  }

  @Override
  public void close() {
    if (!ended) {
      // A driver would read the rest of the result before closing it.
      session.abort();
      return;
    }
    try {
      result.getStatement().close();
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }
}
