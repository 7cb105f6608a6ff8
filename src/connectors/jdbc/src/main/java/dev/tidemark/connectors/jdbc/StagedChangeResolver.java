package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.type.Identifiers;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Readies the staged changes of a log: each is then a delete or a whole row. */
record StagedChangeResolver(StageTransfer transfer, StagedRowDeduplicator keys) {
  private static final String KEPT = Identifiers.quote(ChangeKind.KEPT.name());

  /** {@code live} is the condition that a row of the target stands for one of the source. */
  void complete(String live) {
    if (!transfer.load.hasLogChanges()) {
      return;
    }
    SqlTemplate sql = transfer.sql().with("kept", KEPT).with("live", live);
    // A row that the SQL filters out may have no key, and then was never loaded.
    String hasNullKey = Strings.join(" OR ", transfer.keys, key -> key.stagedQuoted() + " IS NULL");
    String isKeyless = sql.of("{kind} = {} AND ({})", ChangeKind.DELETE.code(), hasNullKey);
    if (!keys.has(sql.of("{kept} IS NOT NULL OR ({})", isKeyless))) {
      return;
    }
    StringJoiner useless = new StringJoiner(") OR (", "(", ")").add(isKeyless);
    Set<Integer> omitted = new HashSet<>();
    transfer
        .session
        .column(sql.of("SELECT DISTINCT {kept} FROM {stage} WHERE {kept} IS NOT NULL"))
        .forEach(kept -> omitted.addAll(ChangeKind.decodeKept(kept)));
    for (int place : omitted) {
      TargetColumn column = transfer.columns.get(place);
      SqlTemplate ofColumn =
          sql.with("value", column.stagedQuoted())
              .with("keeps", KEPT + " LIKE '%" + ChangeKind.encodeKept(List.of(place)) + "%'");
      fill(column, ofColumn);
      useless.add(
          ofColumn.of("{kind} = {} AND {keeps} AND {value} IS NULL", ChangeKind.PATCH.code()));
    }
    transfer.removed(transfer.session.execute(sql.of("DELETE FROM {stage} WHERE {}", useless)));
  }

  /**
   * Gives a value that was left out the one that its key last had, in the stage or else in the
   * target.
   */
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
    // A value that is left out is never NULL, as a column is that the target has just been given.
    transfer.updateStage(
        column,
        sql.of(
            """
            (SELECT p.{tag}, {} AS {value} FROM {} p JOIN {stage} s ON s.{tag} = p.{tag} JOIN {target} t ON {sameKey}
            WHERE p.tidemark_last IS NULL AND {} IS NOT NULL AND {live})\
            """,
            column.needsCast()
                ? transfer.table.cast(column.held(), column.stagedType())
                : column.held(),
            last,
            column.held()));
  }
}
