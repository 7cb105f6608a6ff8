package dev.tidemark.connectors.postgres;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Works out what tables lack to be published. The statements for each table allow for those of the
 * tables before it, so that all of them can be run in order.
 */
final class PublicationPlanner {
  private static final int GENERATED_COLUMNS_VERSION = 180_000;
  private static final String STORED = " (publish_generated_columns = stored)";
  private static final String NAME_ANOTHER =
      "name a new publication in 'publication', and run 'tidemark cdc setup'";

  /** Fields that came with later versions are read through JSON. */
  private static final String PUBLICATION =
      """
      SELECT (pubinsert AND pubupdate AND pubdelete AND pubtruncate)::text, to_jsonb(p) ->> 'pubgencols',
        (puballtables OR EXISTS (SELECT FROM pg_publication_rel WHERE prpubid = p.oid AND prrelid = $table::oid))::text,
        (SELECT format('%I.%I', schemaname, tablename) FROM pg_publication_tables t WHERE t.pubname = p.pubname AND pubviaroot
          AND (schemaname, tablename) IN (SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            WHERE c.oid <> $table::oid AND c.oid IN (SELECT pg_partition_ancestors($table::oid))) LIMIT 1),
        EXISTS (SELECT FROM pg_publication_rel r WHERE prpubid = p.oid AND to_jsonb(r) ->> 'prattrs' IS NOT NULL
          AND prrelid IN ($family))::text
      FROM pg_publication p WHERE pubname = $name::name\
      """;

  /** The published members of the family, and whether each lacks rows or columns. */
  private static final String PUBLISHED =
      """
      SELECT c.oid, (to_jsonb(t) ->> 'rowfilter' IS NOT NULL OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid
        AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND NOT jsonb_exists(to_jsonb(t) -> 'attnames', attname)))::text
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        JOIN pg_publication_tables t ON (schemaname, tablename) = (nspname, relname)
      WHERE pubname = $name::name AND c.oid IN ($family)\
      """;

  private static final String OTHER_TABLES =
      """
      SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        JOIN pg_publication_tables t ON (schemaname, tablename) = (nspname, relname)
      WHERE pubname = $name::name AND c.oid NOT IN ($family) LIMIT 1\
      """;

  private final JdbcSession session;
  private final boolean knowsGenerated;

  /** For each publication, the tables that earlier statements add to it. */
  private final Map<String, Set<Long>> planned = new HashMap<>();

  PublicationPlanner(JdbcSession session, int version) {
    this.session = session;
    knowsGenerated = version >= GENERATED_COLUMNS_VERSION;
  }

  /**
   * The statement that publishes a table comes last, since it must never be without an identity.
   */
  List<Prerequisite> needs(ReadSpec read) {
    CapturedTable table = new CapturedTable(session, read);
    List<Prerequisite> needs = new ArrayList<>(table.needs());
    if (!table.isTable()) {
      return needs;
    }
    ReplicaIdentity identity = new ReplicaIdentity(table, knowsGenerated);
    needs.addAll(identity.obstacles());
    Subject subject = new Subject(table, new Publications(session).nameOf(read), identity);
    List<String> publication = ask(subject, PUBLICATION).stream().findFirst().orElse(null);
    if (publication == null) {
      String lack = "there is no publication " + Problem.quote(subject.name()) + " for ";
      publishing(subject, lack, Set.of(), false).ifPresent(needs::add);
    } else {
      needs.addAll(needsIn(subject, publication));
    }
    return needs;
  }

  /** A table, and the name of its publication. */
  private record Subject(CapturedTable table, String name, ReplicaIdentity identity) {
    String shown() {
      return "the publication " + Problem.quote(name);
    }

    String alter() {
      return "ALTER PUBLICATION " + Identifiers.quote(name);
    }
  }

  private List<List<String>> ask(Subject subject, String query) {
    String filled = subject.table().fill(query);
    return session.rows(filled.replace("$name", Identifiers.literal(subject.name())));
  }

  private List<Prerequisite> needsIn(Subject subject, List<String> publication) {
    CapturedTable table = subject.table();
    ReplicaIdentity identity = subject.identity();
    List<Prerequisite> needs = new ArrayList<>();
    if (publication.get(0).equals("false")) {
      needs.add(allKindsOfChange(subject));
    }
    List<List<String>> published = ask(subject, PUBLISHED);
    // The server refuses updates under any column list if the identity is the whole row.
    boolean hasHarmfulList =
        publication.get(4).equals("true")
            && (identity.isWholeRow() || identity.storedColumn().isPresent());
    if (hasHarmfulList || published.stream().anyMatch(row -> row.get(1).equals("true"))) {
      needs.add(
          Prerequisite.manual(
              subject.shown() + " has only some rows or columns of " + table.name(),
              NAME_ANOTHER + "; filter in the pipeline's SQL"));
    } else if (!publication.get(1).equals("s")) {
      identity.storedColumn().map(column -> storedColumns(subject, column)).ifPresent(needs::add);
    }
    if (!publication.get(3).isEmpty()) {
      String what = " logs the changes to " + table.name() + " as changes to " + publication.get(3);
      needs.add(Prerequisite.manual(subject.shown() + what, NAME_ANOTHER));
      return needs;
    }
    Set<Long> covered = published.stream().map(row -> Long.valueOf(row.get(0))).collect(toSet());
    if (table.isPartitioned() && publication.get(2).equals("true")) {
      covered.add(table.oid());
    }
    publishing(subject, subject.shown() + " does not cover ", covered, true).ifPresent(needs::add);
    return needs;
  }

  /** Publishing updates would break any table of the publication that has no identity. */
  private Prerequisite allKindsOfChange(Subject subject) {
    boolean isSafe =
        subject.identity().statements().isEmpty() && ask(subject, OTHER_TABLES).isEmpty();
    String orAlter =
        "; or run " + subject.alter() + " SET (publish = 'insert, update, delete, truncate')";
    return Prerequisite.manual(
        subject.shown() + " leaves out some kinds of change",
        NAME_ANOTHER + (isSafe ? orAlter : ""));
  }

  /** Altering a publication stops the other tables that are read through it. */
  private Prerequisite storedColumns(Subject subject, String column) {
    String what =
        Strings.format(
            "%s leaves out the generated column %s of %s",
            subject.shown(), Problem.quote(column), subject.table().name());
    String statement = subject.alter() + " SET" + STORED;
    boolean isOursAlone =
        subject.name().equals(Publications.defaultName(subject.table().read()))
            && ask(subject, OTHER_TABLES).isEmpty();
    return isOursAlone
        ? Prerequisite.ofSql(what, statement)
        : Prerequisite.manual(
            what,
            NAME_ANOTHER
                + "; or run "
                + statement
                + ", which all its readers will notice, and then run with --full-refresh");
  }

  /** The need to give a table its identity and to publish what is not {@code covered}, if any. */
  private Optional<Prerequisite> publishing(
      Subject subject, String lack, Set<Long> covered, boolean exists) {
    CapturedTable table = subject.table();
    Map<Long, String> missing = new LinkedHashMap<>(table.partNames());
    boolean isBare = missing.isEmpty();
    missing.keySet().removeAll(covered);
    if (table.isPartitioned()) {
      boolean isCovered = covered.contains(table.oid()) || (!isBare && missing.isEmpty());
      missing = new HashMap<>(isCovered ? Map.of() : Map.of(table.oid(), table.name()));
    }
    missing.keySet().removeAll(planned.getOrDefault(subject.name(), Set.of()));
    List<String> statements = new ArrayList<>(subject.identity().statements());
    if (missing.isEmpty()) {
      String what = table.name() + " has no replica identity, so the server refuses to update it";
      return statements.isEmpty()
          ? Optional.empty()
          : Optional.of(Prerequisite.ofSql(what, statements.toArray(String[]::new)));
    }
    // Without ONLY, a parent brings in its children, and that fails if one is published already.
    boolean hasChildren = table.hasChildren();
    String tables = Strings.list(missing.values(), name -> (hasChildren ? "ONLY " : "") + name);
    String create = "CREATE PUBLICATION " + Identifiers.quote(subject.name()) + " FOR TABLE ";
    statements.add(
        exists || planned.containsKey(subject.name())
            ? subject.alter() + " ADD TABLE " + tables
            : create + tables + (knowsGenerated ? " WITH" + STORED : ""));
    planned.computeIfAbsent(subject.name(), name -> new HashSet<>()).addAll(missing.keySet());
    if (!hasChildren || missing.containsKey(table.oid())) {
      return Optional.of(
          Prerequisite.ofSql(lack + table.name(), statements.toArray(String[]::new)));
    }
    String what =
        lack + String.join(", ", missing.values()) + ", whose rows belong to " + table.name();
    Prerequisite need = Prerequisite.ofSql(what, statements.toArray(String[]::new));
    String thenReload = ", and then run with --full-refresh, unless the child table is still empty";
    return Optional.of(new Prerequisite(what, need.fix() + thenReload, need.statements()));
  }
}
