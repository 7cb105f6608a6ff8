package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Stages each load in its own table in the target's schema, using portable SQL. A subclass decides
 * how rows are written into that table.
 */
public abstract class StagingTable implements StagingArea {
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
   * Returns the writer that fills a stage table.
   *
   * @param columns all columns of the stage table, in order, ending with the tag
   */
  protected abstract Bulk bulk(String quotedName, Schema columns);

  /**
   * Lists the unquoted names of the {@code tidemark_stage_} tables in the target's schema. The list
   * may include other tables.
   */
  protected abstract List<String> tables();

  /** Returns extra parts of the stage's CREATE TABLE statement, such as an index. */
  protected List<String> constraints(SinkLoad load) {
    return List.of();
  }

  /** Writes rows in the fastest way that a database offers. */
  public interface Bulk {
    /** Writes and commits one batch. */
    void write(Batch batch);
  }

  public final String simpleName(SinkLoad load) {
    return prefix + Identifiers.digest(load.commit());
  }

  public final String name(SinkLoad load) {
    return table.sibling(simpleName(load));
  }

  private boolean exists(SinkLoad load) {
    return table.exists(simpleName(load));
  }

  @Override
  public void prepare(SinkLoad load) {
    List<String> parts =
        new ArrayList<>(table.definitions(load.staged().plus(TAG_COLUMN), load.primaryKey()));
    parts.addAll(constraints(load));
    if (exists(load)) {
      return;
    }
    if (table.commitsOnDdl()) {
      create(load, parts);
    } else {
      session.transaction(table.begin(), () -> create(load, parts));
    }
  }

  private long create(SinkLoad load, List<String> parts) {
    table.createSchema();
    return session.execute(table.create(name(load), parts));
  }

  @Override
  public StagingWriter writer(SinkLoad load, int split) {
    Schema columns = load.staged().plus(TAG_COLUMN);
    int attempt = ThreadLocalRandom.current().nextInt(1 << ATTEMPT_BITS);
    return new Attempt(bulk(name(load), columns), new AttemptTags(columns, split, attempt), split);
  }

  @Override
  public String open(SinkLoad load, List<StagingReceipt> receipts) {
    if (!exists(load)) {
      throw StagedFile.rowsLost("the stage table is gone");
    }
    String countByAttempt =
        Strings.format(
            "SELECT attempt, count(*) FROM (SELECT FLOOR(%s / %s) AS attempt FROM %s) tags GROUP BY"
                + " attempt",
            QUOTED_TAG, 1L << ROW_BITS, name(load));
    Map<Long, Long> found = new HashMap<>();
    for (List<String> row : session.rows(countByAttempt)) {
      found.put(new BigDecimal(row.get(0)).longValueExact(), Long.valueOf(row.get(1)));
    }
    for (StagingReceipt receipt : receipts) {
      long rows = requireNonNullElse(found.remove(Long.valueOf(receipt.location())), 0L);
      requireRows(receipt, rows);
    }
    for (long lost : found.keySet()) {
      session.execute(
          Strings.format(
              "DELETE FROM %s WHERE %s BETWEEN %s AND %s",
              name(load), QUOTED_TAG, lost << ROW_BITS, ((lost + 1) << ROW_BITS) - 1));
    }
    return name(load);
  }

  /** Fails unless a stage table has exactly the rows that a receipt counts. */
  static void requireRows(StagingReceipt receipt, long found) {
    if (found != receipt.rows()) {
      throw StagedFile.rowsLost(
          Strings.format(
              "the stage table has %s of the %s of split %s",
              found, receipt.rows(), receipt.split()));
    }
  }

  /** No lock stops an abandoned attempt from adding rows, but such rows show in the count. */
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

  private record Attempt(Bulk bulk, AttemptTags tags, int split) implements StagingWriter {
    @Override
    public void write(Batch batch) {
      if (batch.rows() > 0) {
        bulk.write(tags.add(batch));
      }
    }

    @Override
    public StagingReceipt finish() {
      return new StagingReceipt(split, Long.toString(tags.attempt()), tags.rows(), 0);
    }

    @Override
    public void close() {
      // Each batch has already released its resources.
    }
  }
}
