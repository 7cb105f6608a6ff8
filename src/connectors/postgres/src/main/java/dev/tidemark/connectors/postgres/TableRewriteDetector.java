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
 * Detects, during one pass over the log, whether a table's files were replaced in a way that
 * changed rows without logging them. An unchanged file costs no query. {@link RewrittenTableFile}
 * collects the evidence.
 */
final class TableRewriteDetector {
  /** These types can be changed into each other without a rewrite. */
  private static final Pattern TEXT = Pattern.compile("text|character varying");

  private final CapturedTable table;
  private final TableCheckpoint previous;
  private final TableCheckpoint current;

  /** Whether the log names the table in place of its partitions, and leaves out their TRUNCATEs. */
  private final boolean hidesParts;

  private final List<RewrittenTableFile> replaced = new ArrayList<>();
  private final Map<Long, WalActivityCounter> activity = new HashMap<>();

  /** Must be called before the pass's end is chosen, so that all counted rows are in the pass. */
  TableRewriteDetector(CapturedTable table, TableCheckpoint previous, TableCheckpoint current) {
    this.table = table;
    this.previous = previous;
    this.current = current;
    hidesParts =
        table.isPartitioned() && new Publications(table.session()).publishesViaRoot(table.read());
    Set<Long> alterations = new HashSet<>();
    boolean mayBeAltered = false;
    for (TableCheckpoint.Attribute column : current.columns()) {
      Long earlier =
          previous.column(column.number()).map(TableCheckpoint.Attribute::xid).orElse(null);
      mayBeAltered |= !Objects.equals(earlier, column.xid());
      if (earlier != null && !earlier.equals(column.xid())) {
        alterations.add(column.xid());
      }
    }
    Map<Long, TableCheckpoint.Part> before = previous.partsByOid();
    for (TableCheckpoint.Part part : current.parts()) {
      TableCheckpoint.Part old = before.get(part.oid());
      // A table's first file is named after its OID.
      if (part.file() != (old == null ? part.oid() : old.file())
          && (mayBeAltered || hidesParts || part.canBeUnlogged())) {
        RewrittenTableFile file =
            new RewrittenTableFile(table, old, part, previous.nextXid(), alterations, hidesParts);
        activityOf(part.oid()).watch(file.rewriteXid());
        replaced.add(file);
      }
    }
  }

  /** Returns the checkpoint to store with a snapshot. */
  static TableCheckpoint firstCheckpoint(CapturedTable table) {
    TableCheckpoint checkpoint = table.checkpoint();
    return checkpoint.withParts(
        new TableRewriteDetector(table, checkpoint, checkpoint).partsToStore());
  }

  boolean hidesParts() {
    return hidesParts;
  }

  /** Returns the counter for a part's changes during this pass. */
  WalActivityCounter activityOf(long part) {
    return activity.computeIfAbsent(
        hidesParts ? current.table() : part, oid -> new WalActivityCounter());
  }

  /** Whether the results of the checks may still change while the log is read. */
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

  /** Returns the reason why rows are missing from the log, if any. It completes "because...". */
  Optional<String> gap(boolean takesDeletes) {
    List<RewrittenTableFile> rewritten = rewritten();
    if (hidesParts && takesDeletes && !wasTruncatedAsWhole()) {
      for (RewrittenTableFile file : replaced) {
        if (file.mayHaveLostRows(activityOf(current.table()))
            && !(rewritten.contains(file) && isMigration(file))) {
          return Optional.of(
              "the partition "
                  + file.name()
                  + " was truncated or rewritten, which a publication with"
                  + " publish_via_partition_root does not report");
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
    Set<Long> known = previous.partsByOid().keySet();
    return activityOf(current.table()).wasTruncated()
        && replaced.stream()
                .filter(file -> known.contains(file.part().oid()))
                .map(RewrittenTableFile::catalogXid)
                .distinct()
                .count()
            <= 1;
  }

  /** Whether a change to the columns explains a rewrite. */
  private boolean isMigration(RewrittenTableFile file) {
    for (TableCheckpoint.Attribute column : current.columns()) {
      TableCheckpoint.Attribute old = previous.column(column.number()).orElse(null);
      boolean isAltered = old == null || !Objects.equals(old.xid(), column.xid());
      boolean isRetyped = old != null && !isSameFamily(old.type(), column.type());
      if (isAltered && (isRetyped || file.alteredColumns().contains(column.name()))) {
        return true;
      }
    }
    return false;
  }

  /** Finds a part that may have been unlogged, where DDL or a missing grant hides the evidence. */
  Optional<String> doubtfulPart() {
    return Stream.concat(
            rewritten().stream(), replaced.stream().filter(RewrittenTableFile::isUnknown))
        .filter(file -> file.part().canBeUnlogged())
        .map(RewrittenTableFile::name)
        .findFirst();
  }

  /**
   * Returns the parts to store at the end of the pass, with the facts that the next check needs.
   */
  List<TableCheckpoint.Part> partsToStore() {
    Map<Long, TableCheckpoint.Part> before = previous.partsByOid();
    List<TableCheckpoint.Part> parts = new ArrayList<>();
    for (TableCheckpoint.Part part : current.parts()) {
      TableCheckpoint.Part old = before.get(part.oid());
      Boolean hadRows = (old == null || old.file() != part.file()) ? null : old.hadRows();
      WalActivityCounter log = activityOf(part.oid());
      boolean isStillSo =
          hadRows != null && (hadRows ? !log.hasRemovals() : log.rowsWritten() == 0);
      parts.add(isStillSo ? part.withRows(hadRows) : withRows(part));
    }
    return parts;
  }

  /** Records whether a part has rows, unless its TOAST table would reveal a rewrite. */
  private TableCheckpoint.Part withRows(TableCheckpoint.Part part) {
    if (!hidesParts && (!part.canBeUnlogged() || requireNonNull(part.toast()) != 0)) {
      return part;
    }
    PartitionRowProbe rows = new PartitionRowProbe(table, part.oid());
    return part.withRows(
        rows.isReadable() ? rows.hasOlderRow(requireNonNull(current.nextXid()), List.of()) : null);
  }
}
