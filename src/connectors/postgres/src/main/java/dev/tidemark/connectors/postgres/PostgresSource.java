package dev.tidemark.connectors.postgres;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.KeyRangeSplitter;
import dev.tidemark.connectors.jdbc.ServerSettings;
import dev.tidemark.connectors.jdbc.SqlChecksums;
import dev.tidemark.connectors.jdbc.SqlCursorStatistics;
import dev.tidemark.connectors.jdbc.SqlTemplate;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.RowChecksums;
import dev.tidemark.spi.RowSecurityFilter;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Reads a PostgreSQL table, view or query. It needs no grant beyond SELECT. */
final class PostgresSource implements Source {
  /**
   * Every transaction locks its virtual id from its start, even before it writes, and any role can
   * see locks. A prepared transaction releases that lock, so those are listed separately. The
   * functions are those behind pg_locks and pg_stat_activity, which take longer to plan than to
   * read.
   */
  private static final String OPEN_TRANSACTIONS =
      """
      SELECT l.virtualxid, CASE a.application_name WHEN 'tidemark' THEN l.pid END
      FROM pg_lock_status() l LEFT JOIN pg_stat_get_activity(NULL) a ON a.pid = l.pid
      WHERE l.locktype = 'virtualxid' AND l.mode = 'ExclusiveLock' AND l.granted AND l.pid <> pg_backend_pid()
        AND (a.pid IS NULL OR (a.datid = {database} AND a.usesysid IS NOT NULL))
      UNION ALL
      SELECT 'prepared ' || transaction, NULL FROM pg_prepared_xact() WHERE dbid = {database}\
      """
          .replace(
              "{database}", "(SELECT oid FROM pg_database WHERE datname = current_database())");

  /**
   * The driver overrides the session's time zone, so this finds the zone it would otherwise have.
   */
  private static final String ZONE =
      """
      SELECT coalesce((
        SELECT substr(setting, 10) FROM pg_db_role_setting, unnest(setconfig) AS setting
        WHERE lower(setting) LIKE 'timezone=%'
          AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
          AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
        ORDER BY setrole = 0, setdatabase = 0 LIMIT 1), current_setting('log_timezone'))\
      """;

  private static final String COLUMN_NUMBER =
      "(SELECT attnum FROM pg_attribute WHERE attrelid = {oid} AND attname = {})";
  private static final String CACHED_SEQUENCES =
      "SELECT count(*) FROM pg_sequence WHERE seqcache > 1 AND seqrelid IN (SELECT refobjid FROM"
          + " pg_depend JOIN pg_attrdef d ON classid = 'pg_attrdef'::regclass AND objid = d.oid"
          + " WHERE adrelid = {oid} AND adnum = {cursor} UNION SELECT objid FROM pg_depend WHERE"
          + " refobjid = {oid} AND refobjsubid = {cursor})";
  private static final String UNINDEXED_KIND =
      "SELECT relkind FROM pg_class c WHERE c.oid = {oid} AND relkind IN ('r', 'm', 'p') AND NOT"
          + " EXISTS (SELECT FROM pg_index WHERE indrelid = {oid} AND indkey[0] = {cursor})";

  private final ReadSpec read;
  private final JdbcSession session;
  private final String relation;
  private final boolean isQuery;
  private final RowSecurityDetector rowSecurity;

  PostgresSource(ReadSpec read, JdbcSession session) {
    this.read = read;
    this.session = session;
    isQuery = DatabaseReadSupport.query(read).isPresent();
    relation =
        DatabaseReadSupport.query(read)
            .orElseGet(() -> TableName.parse(read.entity(), read.place()).sql());
    rowSecurity = new RowSecurityDetector(session, relation, isQuery);
  }

  @Override
  public Description describe() {
    List<String> key = primaryKey();
    if (!isQuery && key.isEmpty() && session.catalog("SELECT " + oid()).get(0).get(0).isEmpty()) {
      throw noSuchTable(session, read);
    }
    Schema columns = PostgresTypes.describe(session, relation);
    List<String> splitBy = KeyRangeSplitter.column(read, columns, key).stream().toList();
    return new Description(columns, key, splitBy, origin(), List.of());
  }

  static TidemarkException noSuchTable(JdbcSession session, ReadSpec read) {
    return DatabaseReadSupport.noSuchTable(
        read,
        session.column(
            "SELECT table_schema || '.' || table_name FROM information_schema.tables WHERE"
                + " table_schema NOT IN ('pg_catalog', 'information_schema') AND table_name NOT"
                + " LIKE 'tidemark\\_%' ORDER BY 1 LIMIT 5000"));
  }

  private List<String> primaryKey() {
    String query =
        "SELECT (SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = k.num)"
            + " FROM pg_constraint, unnest(conkey) WITH ORDINALITY AS k(num, n) WHERE conrelid = "
            + oid()
            + " AND contype = 'p' ORDER BY n";
    return isQuery ? List.of() : session.catalog(query).stream().map(row -> row.get(0)).toList();
  }

  /**
   * The cluster's identifier survives a failover or a new address, and differs for any other
   * server.
   */
  private String origin() {
    List<String> server =
        session
            .recent(
                "SELECT current_database(), has_function_privilege('pg_control_system()',"
                    + " 'EXECUTE')::int")
            .get(0);
    String cluster =
        server.get(1).equals("1")
            ? "cluster " + recent("SELECT system_identifier FROM pg_control_system()")
            : address();
    return "postgres:" + server.get(0) + " of " + cluster;
  }

  private String address() {
    return new PostgresDatabase(read.connection(), true).address();
  }

  private String recent(String query) {
    return session.recent(query).get(0).get(0);
  }

  private String oid() {
    return PostgresTypes.regclass(relation);
  }

  @Override
  public Optional<CursorStatistics> cursorStatistics(Cursor cursor) {
    return Optional.of(
        new SqlCursorStatistics(
            session,
            relation,
            cursor,
            PostgresTypes::literal,
            text -> cursor.parse(PostgresTypes.iso(text))));
  }

  @Override
  public Splits split(ScanRequest scan, int workers, int maxSplits) {
    SampledKeySplitter splitter = new SampledKeySplitter(read, session, relation, scan);
    // The boundaries of a text key are table values, which can fail to read just as rows can.
    return new ReadErrorExplainer(read, session, relation, scan.columns())
        .explaining(() -> splitter.split(workers, maxSplits, this::splitKey));
  }

  private Optional<SampledKeySplitter.Key> splitKey() {
    List<String> key = primaryKey();
    return KeyRangeSplitter.column(read, PostgresTypes.describe(session, relation), key)
        .map(column -> new SampledKeySplitter.Key(column, key.contains(column)));
  }

  @Override
  public BatchReader read(ScanRequest scan, String split) {
    String columns = Strings.list(scan.columns().columns(), PostgresTypes::selected);
    String from = DatabaseReadSupport.from(relation, scan, PostgresTypes::literal);
    String query = "SELECT " + columns + from + DatabaseReadSupport.andSplit(split);
    if (!read.options().has(ReadSpec.ROW_SECURITY)) {
      rowSecurity.refuseUnknownPolicies();
    }
    return new ReadErrorExplainer(read, session, relation, scan.columns())
        .around(
            () -> {
              if (scan.snapshot() != null) {
                new SharedSnapshot(read, session, relation).join(scan.snapshot());
              }
              return new CopyReader(session, query, scan.columns());
            });
  }

  @Override
  public Optional<String> exportSnapshot() {
    return new SharedSnapshot(read, session, relation).export();
  }

  @Override
  public Optional<RowSecurityFilter> rowFilter() {
    return rowSecurity.filter();
  }

  @Override
  public Optional<RowChecksums> checksums() {
    return Optional.of(
        new SqlChecksums(session, relation, Identifiers::quote, PostgresSource::hash));
  }

  /** A record's hash is linear. Without the outer hash, two rows could swap a value unnoticed. */
  private static String hash(Schema columns) {
    return columns.columns().stream()
        .map(PostgresSource::hashed)
        .collect(joining(", ", "hashint8extended(hash_record_extended(ROW(", "), 0), 0)"));
  }

  /**
   * A type's own hash is twice as fast as hashing its text, but for many types it is the same for
   * different values. The hash of a decimal ignores its sign.
   */
  private static String hashed(Column column) {
    String name = Identifiers.quote(column.name());
    return switch (column.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, FLOAT, DOUBLE, UUID, BINARY -> name;
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> name;
      case BIGINT -> name + ", " + name + " >> 32";
      case DECIMAL -> name + ", " + name + " < 0";
      default -> name + "::text COLLATE \"C\"";
    };
  }

  @Override
  public Optional<ZonedDateTime> now() {
    String zone = recent(ZONE);
    String query =
        "SELECT (t AT TIME ZONE 'UTC')::text, (t AT TIME ZONE %s)::text FROM clock_timestamp() AS"
            + " t";
    List<String> row = session.catalog(Strings.format(query, Identifiers.literal(zone))).get(0);
    return Optional.of(ServerSettings.clock(row.get(0), row.get(1), zone));
  }

  @Override
  public Set<Transaction> openTransactions() {
    return session.catalog(OPEN_TRANSACTIONS).stream()
        .filter(
            row ->
                row.get(1).isEmpty()
                    || !ReadOnlySessions.has(address(), Integer.parseInt(row.get(1))))
        .map(row -> row.get(0))
        .map(id -> new Transaction(id, id.startsWith("prepared") ? "" : null))
        .collect(Collectors.toSet());
  }

  @Override
  public List<Problem> cursorWarnings(Cursor cursor) {
    List<Problem> warnings = new ArrayList<>();

    if (recent("SELECT pg_is_in_recovery()::int").equals("1")) {
      warnings.add(
          DatabaseReadSupport.lateCommits(
              read,
              "it is read from a replica, which does not show the primary's open transactions"));
    }
    if (isQuery) {
      return warnings;
    }
    SqlTemplate sql = SqlTemplate.PLAIN.with("oid", oid());
    sql = sql.with("cursor", sql.of(COLUMN_NUMBER, Identifiers.literal(cursor.column())));
    if (!session.recent("SELECT 1 FROM pg_sequence WHERE seqcache > 1 LIMIT 1").isEmpty()
        && session.number(sql.of(CACHED_SEQUENCES)) > 0) {
      warnings.add(
          DatabaseReadSupport.lateCommits(
              read,
              "its cursor comes from a sequence with a cache, which hands out values out of"
                  + " order"));
    }
    Optional<String> unindexedKind =
        session.catalog(sql.of(UNINDEXED_KIND)).stream().map(row -> row.get(0)).findFirst();
    if (unindexedKind.isPresent()) {
      // A plain CREATE INDEX blocks writes, but a partitioned table does not allow CONCURRENTLY.
      String create =
          unindexedKind.get().equals("p") ? "CREATE INDEX" : "CREATE INDEX CONCURRENTLY";
      String fix = create + " ON " + relation + " (" + Identifiers.quote(cursor.column()) + ")";
      warnings.add(DatabaseReadSupport.unindexed(read, cursor, fix));
    }
    return warnings;
  }

  @Override
  public void close() {
    session.close();
  }
}
