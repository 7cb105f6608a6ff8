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
 * Plans the statements that publish tables. The plan for each table takes the earlier tables into
 * account, so that all the statements can be run in order.
 */
final class PublicationPlanner {
  private static final int GENERATED_COLUMNS_VERSION = 180_000;
  private static final String STORED = " (publish_generated_columns = stored)";
  private static final String NAME_ANOTHER =
      "name a new publication in 'publication', and run 'tidemark cdc setup'";

  /** Columns that only newer servers have are read through JSON. */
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

  /** Lists the published parts, and whether a row filter or a column list limits each part. */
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
  private final boolean canPublishGenerated;

  /** For each publication, the tables that earlier statements add to it. */
  private final Map<String, Set<Long>> planned = new HashMap<>();

  PublicationPlanner(JdbcSession session, int version) {
    this.session = session;
    canPublishGenerated = version >= GENERATED_COLUMNS_VERSION;
  }

  /** Publishing comes last, because a published table must always have a replica identity. */
  List<Prerequisite> missingPrerequisites(ReadSpec read) {
    CapturedTable table = new CapturedTable(session, read);
    List<Prerequisite> missingSteps = new ArrayList<>(table.missingPrerequisites());
    if (!table.isTable()) {
      return missingSteps;
    }
    ReplicaIdentity identity = new ReplicaIdentity(table, canPublishGenerated);
    missingSteps.addAll(identity.obstacles());
    PublishedTable target =
        new PublishedTable(table, new Publications(session).nameOf(read), identity);
    List<String> publication = query(target, PUBLICATION).stream().findFirst().orElse(null);
    if (publication == null) {
      String problemPrefix = "there is no publication " + Problem.quote(target.name()) + " for ";
      publishing(target, problemPrefix, Set.of(), false).ifPresent(missingSteps::add);
    } else {
      missingSteps.addAll(missingIn(target, publication));
    }
    return missingSteps;
  }

  /** A table, and the name of its publication. */
  private record PublishedTable(CapturedTable table, String name, ReplicaIdentity identity) {
    String shown() {
      return "the publication " + Problem.quote(name);
    }

    String alter() {
      return "ALTER PUBLICATION " + Identifiers.quote(name);
    }
  }

  private List<List<String>> query(PublishedTable target, String query) {
    String filled = target.table().fill(query);
    return session.rows(filled.replace("$name", Identifiers.literal(target.name())));
  }

  private List<Prerequisite> missingIn(PublishedTable target, List<String> publication) {
    CapturedTable table = target.table();
    ReplicaIdentity identity = target.identity();
    List<Prerequisite> missingSteps = new ArrayList<>();
    if (publication.get(0).equals("false")) {
      missingSteps.add(allKindsOfChange(target));
    }
    List<List<String>> published = query(target, PUBLISHED);
    // The server refuses updates under any column list if the identity is the whole row.
    boolean hasHarmfulList =
        publication.get(4).equals("true")
            && (identity.isWholeRow() || identity.storedColumn().isPresent());
    if (hasHarmfulList || published.stream().anyMatch(row -> row.get(1).equals("true"))) {
      missingSteps.add(
          Prerequisite.manual(
              target.shown() + " has only some rows or columns of " + table.name(),
              NAME_ANOTHER + "; filter in the pipeline's SQL"));
    } else if (!publication.get(1).equals("s")) {
      identity
          .storedColumn()
          .map(column -> storedColumns(target, column))
          .ifPresent(missingSteps::add);
    }
    if (!publication.get(3).isEmpty()) {
      String what = " logs the changes to " + table.name() + " as changes to " + publication.get(3);
      missingSteps.add(Prerequisite.manual(target.shown() + what, NAME_ANOTHER));
      return missingSteps;
    }
    Set<Long> covered = published.stream().map(row -> Long.valueOf(row.get(0))).collect(toSet());
    if (table.isPartitioned() && publication.get(2).equals("true")) {
      covered.add(table.oid());
    }
    publishing(target, target.shown() + " does not cover ", covered, true)
        .ifPresent(missingSteps::add);
    return missingSteps;
  }

  /** Publishing updates would break any table of the publication that has no identity. */
  private Prerequisite allKindsOfChange(PublishedTable target) {
    boolean isSafe =
        target.identity().statements().isEmpty() && query(target, OTHER_TABLES).isEmpty();
    String orAlter =
        "; or run " + target.alter() + " SET (publish = 'insert, update, delete, truncate')";
    return Prerequisite.manual(
        target.shown() + " leaves out some kinds of change",
        NAME_ANOTHER + (isSafe ? orAlter : ""));
  }

  /** Altering a publication stops the other tables that are read through it. */
  private Prerequisite storedColumns(PublishedTable target, String column) {
    String what =
        Strings.format(
            "%s leaves out the generated column %s of %s",
            target.shown(), Problem.quote(column), target.table().name());
    String statement = target.alter() + " SET" + STORED;
    boolean isOursAlone =
        target.name().equals(Publications.defaultName(target.table().read()))
            && query(target, OTHER_TABLES).isEmpty();
    return isOursAlone
        ? Prerequisite.ofSql(what, statement)
        : Prerequisite.manual(
            what,
            NAME_ANOTHER
                + "; or run "
                + statement
                + ", which all its readers will notice, and then run with --full-refresh");
  }

  /** Plans the statements that set the replica identity and publish the uncovered parts. */
  private Optional<Prerequisite> publishing(
      PublishedTable target, String problemPrefix, Set<Long> covered, boolean exists) {
    CapturedTable table = target.table();
    Map<Long, String> missing = new LinkedHashMap<>(table.partNames());
    boolean isBare = missing.isEmpty();
    missing.keySet().removeAll(covered);
    if (table.isPartitioned()) {
      boolean isCovered = covered.contains(table.oid()) || (!isBare && missing.isEmpty());
      missing = new HashMap<>(isCovered ? Map.of() : Map.of(table.oid(), table.name()));
    }
    missing.keySet().removeAll(planned.getOrDefault(target.name(), Set.of()));
    List<String> statements = new ArrayList<>(target.identity().statements());
    if (missing.isEmpty()) {
      String what = table.name() + " has no replica identity, so the server refuses to update it";
      return statements.isEmpty()
          ? Optional.empty()
          : Optional.of(Prerequisite.ofSql(what, statements.toArray(String[]::new)));
    }
    // Without ONLY, a parent brings in its children, and that fails if one is published already.
    boolean hasChildren = table.hasChildren();
    String tables = Strings.list(missing.values(), name -> (hasChildren ? "ONLY " : "") + name);
    String create = "CREATE PUBLICATION " + Identifiers.quote(target.name()) + " FOR TABLE ";
    statements.add(
        exists || planned.containsKey(target.name())
            ? target.alter() + " ADD TABLE " + tables
            : create + tables + (canPublishGenerated ? " WITH" + STORED : ""));
    planned.computeIfAbsent(target.name(), name -> new HashSet<>()).addAll(missing.keySet());
    if (!hasChildren || missing.containsKey(table.oid())) {
      return Optional.of(
          Prerequisite.ofSql(problemPrefix + table.name(), statements.toArray(String[]::new)));
    }
    String what =
        problemPrefix
            + String.join(", ", missing.values())
            + ", whose rows belong to "
            + table.name();
    Prerequisite prerequisite = Prerequisite.ofSql(what, statements.toArray(String[]::new));
    String thenReload = ", and then run with --full-refresh, unless the child table is still empty";
    return Optional.of(
        new Prerequisite(what, prerequisite.fix() + thenReload, prerequisite.statements()));
  }
}
