package dev.tidemark.connectors.postgres;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds out, for one pass, whether a table's files were replaced in a way that changed rows without
 * the log. It asks nothing about a file that has stayed. {@link RewrittenTableFile} has the
 * evidence.
 */
final class TableRewriteDetector {
  /** Types that take each other's values with no rewrite. */
  private static final Pattern TEXT = Pattern.compile("text|character varying");

  private final CapturedTable table;
  private final TableCheckpoint then;
  private final TableCheckpoint now;

  /** Whether the log names the table in place of its partitions, and leaves out their TRUNCATEs. */
  private final boolean hidesParts;

  private final List<RewrittenTableFile> replaced = new ArrayList<>();
  private final Map<Long, WalActivityCounter> activity = new HashMap<>();

  /**
   * Call it before the end of the pass is chosen, so that each row that it counts is in the pass.
   */
  TableRewriteDetector(CapturedTable table, TableCheckpoint then, TableCheckpoint now) {
    this.table = table;
    this.then = then;
    this.now = now;
    hidesParts =
        table.isPartitioned() && new Publications(table.session()).goesByRoot(table.read());
    Set<Long> alterations = new HashSet<>();
    boolean mayBeAltered = false;
    for (TableCheckpoint.Attribute column : now.columns()) {
      Long earlier = then.column(column.number()).map(TableCheckpoint.Attribute::xid).orElse(null);
      mayBeAltered |= !Objects.equals(earlier, column.xid());
      if (earlier != null && !earlier.equals(column.xid())) {
        alterations.add(column.xid());
      }
    }
    Map<Long, TableCheckpoint.Part> before = then.partsByOid();
    for (TableCheckpoint.Part part : now.parts()) {
      TableCheckpoint.Part old = before.get(part.oid());
      // A table's first file is named after its OID.
      if (part.file() != (old == null ? part.oid() : old.file())
          && (mayBeAltered || hidesParts || part.canBeUnlogged())) {
        RewrittenTableFile file =
            new RewrittenTableFile(table, old, part, then.nextXid(), alterations, hidesParts);
        activityOf(part.oid()).watch(file.suspect());
        replaced.add(file);
      }
    }
  }

  /** The memory for the mark of a snapshot. */
  static TableCheckpoint firstMemory(CapturedTable table) {
    TableCheckpoint memory = table.memory();
    return memory.withParts(new TableRewriteDetector(table, memory, memory).partsToRemember());
  }

  boolean hidesParts() {
    return hidesParts;
  }

  /** Where the pass counts the changes to a part. */
  WalActivityCounter activityOf(long part) {
    return activity.computeIfAbsent(
        hidesParts ? now.table() : part, oid -> new WalActivityCounter());
  }

  /** Whether the answers below may change while the log is read. */
  boolean dependsOnLog() {
    return replaced.stream().anyMatch(RewrittenTableFile::dependsOnLog);
  }

  private List<RewrittenTableFile> rewritten() {
    return replaced.stream()
        .filter(file -> file.wasRewritten(activityOf(file.part().oid())))
        .toList();
  }

  /** Whether a rewrite may have given a column other values. */
  boolean wasRecomputed(TableCheckpoint.Attribute old, TableCheckpoint.Attribute column) {
    boolean isAltered = old.xid() != null && !old.xid().equals(column.xid());
    return (isAltered && replaced.stream().anyMatch(RewrittenTableFile::isUnknown))
        || rewritten().stream()
            .anyMatch(file -> isAltered || file.alteredColumns().contains(column.name()));
  }

  boolean hasReplacedFiles() {
    return !replaced.isEmpty();
  }

  /** Whether two types differ at most in their limits, as varchar(10) and text do. */
  static boolean isSameFamily(String type, String other) {
    String base = type.replaceFirst("\\(.*\\)", "");
    String otherBase = other.replaceFirst("\\(.*\\)", "");
    return base.equals(otherBase)
        || (TEXT.matcher(base).matches() && TEXT.matcher(otherBase).matches());
  }

  /** Why rows are missing from the log, if some are. It completes "because ...". */
  Optional<String> gap(boolean takesDeletes) {
    List<RewrittenTableFile> rewritten = rewritten();
    if (hidesParts && takesDeletes && !wasTruncatedAsWhole()) {
      for (RewrittenTableFile file : replaced) {
        if (file.mayHaveLostRows(activityOf(now.table()))
            && !(rewritten.contains(file) && isMigration(file))) {
          return Optional.of(
              "the partition "
                  + file.name()
                  + " was truncated or rewritten, which a publication with"
                  + " publish_via_partition_root does not tell");
        }
      }
    }
    String why = " was rewritten outside the log, as happens when a table is unlogged for a time";
    return rewritten.stream()
        .filter(file -> file.part().canBeUnlogged() && !isMigration(file))
        .findFirst()
        .map(file -> file.name() + why);
  }

  private boolean wasTruncatedAsWhole() {
    Set<Long> known = then.partsByOid().keySet();
    return activityOf(now.table()).wasTruncated()
        && replaced.stream()
                .filter(file -> known.contains(file.part().oid()))
                .map(RewrittenTableFile::catalogXid)
                .distinct()
                .count()
            <= 1;
  }

  /** Whether a change to the columns explains a rewrite. */
  private boolean isMigration(RewrittenTableFile file) {
    for (TableCheckpoint.Attribute column : now.columns()) {
      TableCheckpoint.Attribute old = then.column(column.number()).orElse(null);
      boolean isAltered = old == null || !Objects.equals(old.xid(), column.xid());
      boolean isRetyped = old != null && !isSameFamily(old.type(), column.type());
      if (isAltered && (isRetyped || file.alteredColumns().contains(column.name()))) {
        return true;
      }
    }
    return false;
  }

  /** A part that could have been unlogged, where a migration or a missing grant hides the signs. */
  Optional<String> doubtfulPart() {
    return Stream.concat(
            rewritten().stream(), replaced.stream().filter(RewrittenTableFile::isUnknown))
        .filter(file -> file.part().canBeUnlogged())
        .map(RewrittenTableFile::name)
        .findFirst();
  }

  /** The parts to remember at the end of the pass, each with what the next check may need of it. */
  List<TableCheckpoint.Part> partsToRemember() {
    Map<Long, TableCheckpoint.Part> before = then.partsByOid();
    List<TableCheckpoint.Part> parts = new ArrayList<>();
    for (TableCheckpoint.Part part : now.parts()) {
      TableCheckpoint.Part old = before.get(part.oid());
      Boolean hadRows = (old == null || old.file() != part.file()) ? null : old.hadRows();
      WalActivityCounter log = activityOf(part.oid());
      boolean isStillSo =
          hadRows != null && (hadRows ? !log.hasRemovals() : log.rowsWritten() == 0);
      parts.add(isStillSo ? part.withRows(hadRows) : withRows(part));
    }
    return parts;
  }

  /** Notes whether a part has rows, if no TOAST table would show that they vanished. */
  private TableCheckpoint.Part withRows(TableCheckpoint.Part part) {
    if (!hidesParts && (!part.canBeUnlogged() || requireNonNull(part.toast()) != 0)) {
      return part;
    }
    PartitionRowProbe rows = new PartitionRowProbe(table, part.oid());
    return part.withRows(
        rows.isReadable() ? rows.hasOlderRow(requireNonNull(now.nextXid()), List.of()) : null);
  }
}
