package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.type.Identifiers;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Completes the staged changes from a log, so that each change is a delete or a whole row. */
record StagedChangeResolver(StageTransfer transfer, StagedRowDeduplicator deduplicator) {
  private static final String KEPT = Identifiers.quote(ChangeKind.KEPT.name());

  /**
   * {@code live} is the condition that a target row is current: not soft-deleted and not closed.
   */
  void complete(String live) {
    if (!transfer.load.hasLogChanges()) {
      return;
    }
    SqlTemplate sql = transfer.sql().with("kept", KEPT).with("live", live);
    // A row that the SQL filters out may have a NULL key. Such a row was never loaded.
    String hasNullKey = Strings.join(" OR ", transfer.keys, key -> key.stagedQuoted() + " IS NULL");
    String isKeyless = sql.of("{kind} = {} AND ({})", ChangeKind.DELETE.code(), hasNullKey);
    if (!deduplicator.has(sql.of("{kept} IS NOT NULL OR ({})", isKeyless))) {
      return;
    }
    StringJoiner useless = new StringJoiner(") OR (", "(", ")").add(isKeyless);
    Set<Integer> omitted = new HashSet<>();
    transfer
        .session
        .column(sql.of("SELECT DISTINCT {kept} FROM {stage} WHERE {kept} IS NOT NULL"))
        .forEach(kept -> omitted.addAll(ChangeKind.decodeKept(kept)));
    for (int index : omitted) {
      TargetColumn column = transfer.columns.get(index);
      SqlTemplate ofColumn =
          sql.with("value", column.stagedQuoted())
              .with("keeps", KEPT + " LIKE '%" + ChangeKind.encodeKept(List.of(index)) + "%'");
      fill(column, ofColumn);
      useless.add(
          ofColumn.of("{kind} = {} AND {keeps} AND {value} IS NULL", ChangeKind.PATCH.code()));
    }
    transfer.removed(transfer.session.execute(sql.of("DELETE FROM {stage} WHERE {}", useless)));
  }

  /** Fills a value that the log omitted with the key's last value, from the stage or the target. */
  private void fill(TargetColumn column, SqlTemplate sql) {
    String last =
        sql.of(
            "(SELECT {tag}, max(CASE WHEN {keeps} THEN NULL ELSE {tag} END) OVER (PARTITION BY"
                + " {keys} ORDER BY {tag}) AS tidemark_last FROM {stage})");
    transfer.updateStage(
        column,
        sql.of(
            """
            (SELECT p.{tag}, s.{value} FROM {} p JOIN {stage} s ON s.{tag} = p.tidemark_last
            WHERE s.{tag} <> p.{tag} AND {isUpsert})\
            """,
            last));
    // An omitted value is never NULL, so a NULL in the target means that the column is new there.
    transfer.updateStage(
        column,
        sql.of(
            """
            (SELECT p.{tag}, {} AS {value} FROM {} p JOIN {stage} s ON s.{tag} = p.{tag} JOIN {target} t ON {sameKey}
            WHERE p.tidemark_last IS NULL AND {} IS NOT NULL AND {live})\
            """,
            column.needsCast()
                ? transfer.table.cast(column.targetValue(), column.stagedType())
                : column.targetValue(),
            last,
            column.targetValue()));
  }
}
