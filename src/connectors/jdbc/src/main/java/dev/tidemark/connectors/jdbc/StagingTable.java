package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One stage table for each load, beside the target, in SQL that any database takes. A subclass says
 * how rows get into it.
 */
public abstract class StagingTable implements StagingArea {
  private static final Column TAG_COLUMN = Column.of(TAG, DataType.of(TypeKind.BIGINT));
  private static final String QUOTED_TAG = Identifiers.quote(TAG);

  protected final JdbcSession session;
  private final TargetTable table;
  private final String prefix;

  protected StagingTable(JdbcSession session, TargetTable table, String project) {
    this.session = session;
    this.table = table;
    prefix = StagingArea.prefix(project, table);
  }

  /**
   * Starts a bulk write into a stage table, whose rows count once {@link Bulk#finish} returns.
   *
   * @param columns all of the table's, in order; the tag is last
   */
  protected abstract Bulk bulk(String quotedName, Schema columns);

  /**
   * The unquoted names of the tables in the target's schema that start with {@code
   * tidemark_stage_}. Others may be among them.
   */
  protected abstract List<String> tables();

  /** What follows the columns in a stage's definition, such as an index. */
  protected List<String> constraints(SinkLoad load) {
    return List.of();
  }

  /** A database's quickest way to take rows. */
  public interface Bulk extends AutoCloseable {
    void write(Batch batch);

    void finish();

    @Override
    void close();
  }

  private String simpleName(SinkLoad load) {
    return prefix + Identifiers.digest(load.commit());
  }

  private String name(SinkLoad load) {
    return table.sibling(simpleName(load));
  }

  private boolean exists(SinkLoad load) {
    return !table.columnsOf(simpleName(load)).isEmpty();
  }

  @Override
  public void prepare(SinkLoad load) {
    List<String> parts =
        new ArrayList<>(table.definitions(load.staged().plus(TAG_COLUMN), load.primaryKey()));
    parts.addAll(constraints(load));
    if (!exists(load)) {
      session.define(
          table,
          () -> {
            table.createSchema();
            session.execute(table.create(name(load), parts));
          });
    }
  }

  @Override
  public StagingWriter writer(SinkLoad load, int split) {
    Schema columns = load.staged().plus(TAG_COLUMN);
    return new Attempt(bulk(name(load), columns), columns, split);
  }

  @Override
  public String open(SinkLoad load, List<StagingReceipt> receipts) {
    if (!exists(load)) {
      throw StagedFile.rowsLost("the stage table is gone");
    }
    String attempt = "FLOOR(" + QUOTED_TAG + " / " + (1L << ROW_BITS) + ")";
    Map<Long, Long> found = new HashMap<>();
    session
        .pairs(
            "SELECT attempt, count(*) FROM (SELECT "
                + attempt
                + " AS attempt FROM "
                + name(load)
                + ") tags GROUP BY attempt")
        .forEach(
            (number, rows) ->
                found.put(new BigDecimal(number).longValueExact(), Long.valueOf(rows)));
    for (StagingReceipt receipt : receipts) {
      long rows = requireNonNullElse(found.remove(Long.valueOf(receipt.location())), 0L);
      if (rows != receipt.rows()) {
        throw StagedFile.rowsLost(
            "the stage table has "
                + rows
                + " of the "
                + receipt.rows()
                + " of split "
                + receipt.split());
      }
    }
    for (long lost : found.keySet()) {
      session.execute(
          "DELETE FROM "
              + name(load)
              + " WHERE "
              + QUOTED_TAG
              + " BETWEEN "
              + (lost << ROW_BITS)
              + " AND "
              + (((lost + 1) << ROW_BITS) - 1));
    }
    return name(load);
  }

  /**
   * No lock shuts out an attempt that the runner gave up on, but whatever it has added shows in the
   * count.
   */
  @Override
  public void requireUnchanged(SinkLoad load, long rows) {
    if (session.number("SELECT count(*) FROM " + name(load)) != rows) {
      throw StagedFile.rowsLost("the stage table changed while it was published");
    }
  }

  @Override
  public void discard(SinkLoad load) {
    if (exists(load)) {
      session.execute("DROP TABLE " + name(load));
    }
  }

  @Override
  public void sweep() {
    tables().stream()
        .filter(name -> name.startsWith(prefix))
        .forEach(name -> session.execute("DROP TABLE " + table.sibling(name)));
  }

  private static final class Attempt implements StagingWriter {
    private final Bulk bulk;
    private final int split;
    private final AttemptTags tags;

    Attempt(Bulk bulk, Schema columns, int split) {
      this.bulk = bulk;
      this.split = split;
      tags =
          new AttemptTags(columns, split, ThreadLocalRandom.current().nextInt(1 << ATTEMPT_BITS));
    }

    @Override
    public void write(Batch batch) {
      if (batch.rows() > 0) {
        bulk.write(tags.add(batch));
      }
    }

    @Override
    public StagingReceipt finish() {
      bulk.finish();
      return new StagingReceipt(split, Long.toString(tags.attempt()), tags.rows(), 0);
    }

    @Override
    public void close() {
      bulk.close();
    }
  }
}
