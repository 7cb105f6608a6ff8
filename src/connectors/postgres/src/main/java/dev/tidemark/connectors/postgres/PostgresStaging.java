package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.ShardableStage;
import dev.tidemark.connectors.jdbc.StagingArea;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.util.List;
import java.util.OptionalLong;
import java.util.StringJoiner;

/** Stages each load in its own table in the target's schema. A new target is the renamed stage. */
final class PostgresStaging implements ShardableStage {

  private static final String NULL_KEY = "23502";
  private static final String DUPLICATE_KEY = "23505";

  private final JdbcSession session;
  private final PostgresTargetTable table;
  private final String prefix;

  private final boolean isSharded;

  private OptionalLong lowestKey = OptionalLong.empty();

  PostgresStaging(JdbcSession session, PostgresTargetTable table, WriteSpec write) {
    isSharded = ShardableStage.connections(write) > 1;
    this.session = session;
    this.table = table;
    prefix = StagingArea.prefix(write.project(), table);
  }

  @Override
  public String simpleName(SinkLoad load) {
    return prefix + Identifiers.digest(load.commit());
  }

  @Override
  public String name(SinkLoad load) {
    return table.sibling(simpleName(load));
  }

  /** Every session prints a value alike, because {@link TransactionSettings} fixes the formats. */
  @Override
  public String hash(String value, boolean isText) {
    String text = value + "::text COLLATE \"C\"";
    return "(hashtext(" + (isText ? "lower(rtrim(" + text + "))" : text) + ") & 2147483647)";
  }

  /** The stage is logged already, unless it was created before the sink got its shards. */
  @Override
  public void makeDurable(SinkLoad load) {
    session.execute("ALTER TABLE IF EXISTS " + name(load) + " SET LOGGED");
  }

  @Override
  public void checkDeferredConstraints() {
    session.execute("SET CONSTRAINTS ALL IMMEDIATE");
  }

  @Override
  public void prepare(SinkLoad load) {
    // A server crash empties an unlogged table. The row count in open() detects that.
    String kind = isSharded || willBecomeTarget() ? "TABLE" : "UNLOGGED TABLE";
    // Adding the primary key then needs no scan for NULL.
    List<Column> required = requiredKeys(load).columns();
    String columns =
        Strings.list(
            load.staged().columns(),
            column ->
                Identifiers.quote(column.name())
                    + " "
                    + PostgresTypes.staged(column)
                    + (required.contains(column) ? " NOT NULL" : ""));
    session.transaction(
        table.begin(),
        () -> {
          // The lock for creating a schema is also held by a first commit for as long as it runs.
          if (!table.hasSchema()) {
            table.createSchema();
          }
          new PostgresEnums(session, table).prepare(load.copiedConstraints().enums());
          table.lockName(simpleName(load));
          return session.execute(
              Strings.format(
                  "CREATE %s IF NOT EXISTS %s (%s, %s bigint)", kind, name(load), columns, TAG));
        });
  }

  /** The columns in which any NULL fails the load. A logged change may lack a part of its key. */
  private static Schema requiredKeys(SinkLoad load) {
    return load.key()
        .filter(column -> load.merge() != null && load.tracking() == null && !load.hasLogChanges());
  }

  /** If the target is missing and there is a stage already, that stage is about to become it. */
  private boolean willBecomeTarget() {
    return !table.exists(table.simpleName()) && stages().isEmpty();
  }

  /** A range of names lets the server use its index. */
  private List<String> stages() {
    String named =
        Strings.format("relname > '%1$s' AND relname < '%1$s~' AND relkind = 'r'", prefix);
    return session.catalog(table.selectInSchema("relname", named)).stream()
        .map(row -> row.get(0))
        .toList();
  }

  @Override
  public StagingWriter writer(SinkLoad load, int split) {
    return new CopyWriter(session, name(load), load.staged(), requiredKeys(load), split);
  }

  @Override
  public String open(SinkLoad load, List<StagingReceipt> receipts) {
    String stage = name(load);
    if (!table.exists(simpleName(load))) {
      throw StagedFile.rowsLost("the stage table is gone");
    }
    // The lock waits for any attempt that the runner abandoned, and then keeps it out.
    session.execute("LOCK TABLE " + stage);
    String attempts =
        Strings.join(",", receipts, receipt -> Long.valueOf(receipt.location()).toString());
    String receipted = TAG + " >> " + ROW_BITS + " = ANY ('{" + attempts + "}'::bigint[])";
    String lowest =
        load.key().columns().stream()
            .limit(1)
            .filter(key -> PostgresTypes.parse(PostgresTypes.staged(key)).kind().isInteger())
            .map(key -> "min(" + Identifiers.quote(key.name()) + ")")
            .findFirst()
            .orElse("NULL");
    List<String> counts =
        session
            .rows(
                "SELECT count(*), count(*) FILTER (WHERE "
                    + receipted
                    + "), "
                    + lowest
                    + " FROM "
                    + stage)
            .get(0);
    lowestKey =
        counts.get(2).isEmpty()
            ? OptionalLong.empty()
            : OptionalLong.of(Long.parseLong(counts.get(2)));
    if (Long.parseLong(counts.get(1)) != StagingReceipt.totalRows(receipts)) {
      throw StagedFile.rowsLost(
          "the stage table has " + counts.get(1) + " of " + StagingReceipt.totalRows(receipts));
    }
    // If all tables are published, a DELETE fails on a table that has no replica identity.
    session.execute("ALTER TABLE " + stage + " REPLICA IDENTITY FULL");
    if (!counts.get(0).equals(counts.get(1))) {
      session.execute("DELETE FROM " + stage + " WHERE NOT (" + receipted + ")");
    }
    StringJoiner retype = new StringJoiner(", ");
    for (Column column : load.staged().columns()) {
      String type = table.typeOf(column);
      if (!PostgresTypes.staged(column).equals(type)) {
        String quoted = Identifiers.quote(column.name());
        retype.add("ALTER " + quoted + " TYPE " + type + " USING " + table.cast(quoted, type));
      }
    }
    if (retype.length() > 0) {
      session.execute("ALTER TABLE " + stage + " " + retype);
    }
    SinkLoad.Merge merge = load.merge();
    if (merge != null) {
      // A small sample is enough. At the default page cost, the server would rather scan a target
      // of 5 million rows than look up 100,000 keys.
      session.execute(
          "SET LOCAL default_statistics_target = 10; SET LOCAL random_page_cost = 1; ANALYZE "
              + stage
              + " ("
              + Identifiers.quoteAll(merge.keys())
              + (load.tracking() == null ? "" : ", " + TAG)
              + (load.hasLogChanges() ? ", " + ChangeKind.KIND.name() : "")
              + ")");
    }
    return stage;
  }

  @Override
  public OptionalLong lowestKey() {
    return lowestKey;
  }

  @Override
  public boolean renameToTarget(SinkLoad load) {
    List<String> key = load.primaryKey().names();
    String required =
        Strings.join(
            "",
            load.copiedConstraints().required(),
            name -> ", ALTER " + Identifiers.quote(name) + " SET NOT NULL");
    session.execute("SAVEPOINT become");
    // The default of 64 MB sorts the keys of only two million rows in memory.
    session.execute(
        "SELECT set_config('maintenance_work_mem', '256MB', true) FROM pg_settings WHERE name ="
            + " 'maintenance_work_mem' AND source = 'default'");
    session.execute(
        "ALTER TABLE " + name(load) + " RENAME TO " + Identifiers.quote(table.simpleName()));
    try {
      session.execute(
          "ALTER TABLE "
              + table.name()
              + " SET LOGGED, REPLICA IDENTITY DEFAULT, DROP "
              + TAG
              + ", DROP IF EXISTS "
              + SinkLoad.ORDER_COLUMN
              + required
              + (key.isEmpty() ? "" : ", ADD PRIMARY KEY (" + Identifiers.quoteAll(key) + ")"));
      table.useEnums(load.copiedConstraints().enums());
      return true;
    } catch (TidemarkException e) {
      if (PostgresSlot.hasState(e, NULL_KEY) || PostgresSlot.hasState(e, DUPLICATE_KEY)) {
        session.execute("ROLLBACK TO become");
        return false;
      }
      throw e;
    }
  }

  @Override
  public void discard(SinkLoad load) {
    session.execute("DROP TABLE IF EXISTS " + name(load));
  }

  @Override
  public void sweep() {
    stages().forEach(stage -> session.execute("DROP TABLE IF EXISTS " + table.sibling(stage)));
  }
}
