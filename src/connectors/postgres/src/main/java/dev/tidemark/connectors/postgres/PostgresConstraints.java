package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.SqlTemplate;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.connectors.jdbc.TargetColumn;
import dev.tidemark.connectors.jdbc.TargetConstraints;
import dev.tidemark.connectors.jdbc.TargetConstraints.Interference;
import dev.tidemark.connectors.jdbc.TargetConstraints.Reinsertion;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.TypeKind;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Finds the constraints, triggers and rules of a PostgreSQL target in the catalog. */
record PostgresConstraints(JdbcSession session, TableName table) implements TargetConstraints {
  /** {@code tree} starts a query in which {@code tree} lists the table and all its partitions. */
  private SqlTemplate sql() {
    String oid = PostgresTypes.regclass(table.sql()) + "::oid";
    String tree =
        "WITH RECURSIVE tree(id) AS (SELECT "
            + oid
            + " UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = id)";
    return SqlTemplate.PLAIN.with("oid", oid).with("tree", tree);
  }

  private Set<String> columnsWhere(String condition) {
    String query =
        "SELECT attname FROM pg_attribute WHERE attrelid = {oid} AND NOT attisdropped AND {}";
    return Set.copyOf(session.column(sql().of(query, condition)));
  }

  @Override
  public Set<String> generatedColumns() {
    return columnsWhere("attgenerated <> ''");
  }

  @Override
  public Set<String> identityColumns() {
    return columnsWhere("attidentity = 'a'");
  }

  @Override
  public Interference interference() {
    // Bit 64 of a trigger's type is INSTEAD OF, and rules of type 1 define views.
    return Interference.valueOf(
        session.value(
            sql()
                .of(
                    """
                    {tree}, hooks(redirects) AS (
                      SELECT tgtype & 64 <> 0 FROM pg_trigger JOIN tree ON id = tgrelid
                      WHERE NOT tgisinternal AND tgenabled <> 'D'
                      UNION ALL SELECT is_instead FROM pg_rewrite
                      WHERE ev_class = {oid} AND ev_type <> '1' AND ev_enabled <> 'D'
                      UNION ALL SELECT false FROM pg_class
                      WHERE oid = {oid} AND (relkind IN ('v', 'f') OR row_security_active(oid)))
                    SELECT CASE WHEN bool_or(redirects) THEN 'REDIRECTS'
                      WHEN count(*) > 0 THEN 'TRIGGERS' ELSE 'NONE' END FROM hooks\
                    """)));
  }

  /** The server counts each transaction's inserts and deletes, unless track_counts is off. */
  @Override
  public Optional<String> rowCountQuery() {
    String isCounted =
        "{tree} SELECT 1 FROM tree JOIN pg_class ON oid = id HAVING bool_and(relkind IN ('r', 'p'))"
            + " AND current_setting('track_counts')::boolean";
    String netInserts =
        "{tree} SELECT sum(pg_stat_get_xact_tuples_inserted(id) -"
            + " pg_stat_get_xact_tuples_deleted(id)) FROM tree";
    return session.first(sql().of(isCounted)).map(yes -> sql().of(netInserts));
  }

  /** An exclusion constraint is checked for each row too. */
  @Override
  public boolean isUniqueViolation(SQLException e) {
    return String.valueOf(e.getSQLState()).matches("23505|23P01");
  }

  @Override
  public Set<String> uniqueColumns() {
    return Set.copyOf(
        session.column(
            sql()
                .of(
                    """
                    {tree} SELECT attname FROM tree JOIN pg_index ON indrelid = id
                    JOIN pg_attribute ON attrelid = id
                    WHERE (indisunique OR indisexclusion) AND (attnum = ANY (indkey) OR EXISTS (
                      SELECT 1 FROM pg_depend WHERE classid = 'pg_class'::regclass
                      AND objid = indexrelid AND refobjid = id AND refobjsubid = attnum))\
                    """)));
  }

  /** A primary key does not cover the rows of tables that inherit from its table. */
  @Override
  public Set<String> enforcedPrimaryKey() {
    return columnsWhere(
        "EXISTS (SELECT 1 FROM pg_constraint JOIN pg_class c ON c.oid = conrelid WHERE conrelid ="
            + " attrelid AND contype = 'p' AND NOT condeferrable AND attnum = ANY (conkey) AND"
            + " (relkind = 'p' OR NOT relhassubclass))");
  }

  @Override
  public Set<String> referencedColumns() {
    return columnsWhere(
        "EXISTS (SELECT 1 FROM pg_constraint WHERE confrelid = attrelid AND attnum = ANY"
            + " (confkey))");
  }

  @Override
  public List<String> spareValues(TypeKind kind, String number) {
    return switch (kind.family()) {
      case DATE -> List.of("DATE '9000-01-01' + " + number + "::integer");
      case TIME -> List.of("TIME '00:00:01' + " + number + " * interval '1 second'");
      case TIMESTAMP -> List.of("TIMESTAMP '9000-01-01' + " + number + " * interval '1 second'");
      case UUID -> List.of("md5(random()::text)::uuid");
      case BINARY -> List.of("decode(md5(random()::text), 'hex')");
      default -> List.of();
    };
  }

  /** A NO ACTION foreign key is checked after the statement, when the row exists again. */
  @Override
  public List<String> reinsert(Reinsertion rows) {
    boolean isHarmless =
        interference() == Interference.NONE
            && !session.hasRows(
                sql()
                    .of(
                        """
                        {tree} SELECT 1 FROM pg_constraint JOIN tree ON id = confrelid WHERE confdeltype <> 'a'
                        UNION ALL SELECT 1 FROM pg_class WHERE oid = {oid}
                        AND ((relkind = 'r' AND relhassubclass) OR NOT has_table_privilege(oid, 'DELETE'))\
                        """));
    // Counting the deleted rows makes the server delete them all before it inserts the first.
    if (!isHarmless) {
      return List.of();
    }
    String insert =
        rows.insert().apply("SELECT * FROM moved WHERE (SELECT count(*) FROM moved) > 0");
    return List.of(
        Strings.format("WITH moved AS (%s RETURNING %s) %s", rows.delete(), rows.values(), insert));
  }

  @Override
  public List<String> deferUniqueChecks() {
    return session.column(
        sql()
            .of(
                """
                SELECT format('ALTER TABLE %s DROP CONSTRAINT %I, ADD CONSTRAINT %2$I %s DEFERRABLE',
                  {}, conname, pg_get_constraintdef(oid))
                FROM pg_constraint c WHERE conrelid = {oid} AND contype IN ('u', 'x') AND NOT condeferrable
                AND NOT EXISTS (SELECT 1 FROM pg_constraint f WHERE f.contype = 'f' AND f.conindid = c.conindid)
                ORDER BY conname\
                """,
                Identifiers.literal(table.sql())));
  }

  /** Views that depend on those views are dropped first. */
  @Override
  public List<String> dropViewsOn(TargetColumn column) {
    return session.column(
        sql()
            .of(
                """
                WITH RECURSIVE uses AS NOT MATERIALIZED (
                  SELECT ev_class, refobjid, refobjsubid FROM pg_depend JOIN pg_rewrite r ON r.oid = objid
                  WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass
                  AND ev_type = '1' AND ev_class <> refobjid),
                views(id, depth) AS (
                  SELECT ev_class, 1 FROM uses JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
                  WHERE attrelid = {oid} AND attname = {}
                  UNION SELECT ev_class, depth + 1 FROM uses JOIN views ON id = refobjid WHERE depth < 100)
                SELECT format('DROP %sVIEW %I.%I', CASE relkind WHEN 'm' THEN 'MATERIALIZED ' END, nspname, relname)
                FROM views JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = relnamespace
                GROUP BY relkind, nspname, relname ORDER BY max(depth) DESC, 1\
                """,
                Identifiers.literal(column.name())));
  }
}
