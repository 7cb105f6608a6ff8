package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.TypeKind;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Merges a large stage whose keys are all new with one plain INSERT, as each commit of a backfill
 * needs. The target's primary key then does the checks for NULL and repeated keys, which saves
 * several scans and joins. If the INSERT fails, it is undone and the caller runs the full merge.
 */
record NewKeyInserter(StageTransfer transfer, StagingArea stage) {
  /** Empty, with nothing changed, if the rows need the full merge. */
  Optional<RowCounts> tryInsert() {
    if (!appliesToLoad() || !transfer.hasMergeKeyAsPrimaryKey() || hasKeyOfTarget()) {
      return Optional.empty();
    }
    transfer.session.execute("SAVEPOINT tidemark_new_keys");
    try {
      transfer.requireFit();
      return Optional.of(transfer.append());
    } catch (TidemarkException e) {
      if (e.problem().code() != ErrorCode.WRITE_FAILED) {
        throw e;
      }
      return undo();
    } catch (ValueException | ValueMismatchException e) {
      return undo();
    }
  }

  /** The refused row may be one that the full merge drops, so only the full merge reports it. */
  private Optional<RowCounts> undo() {
    transfer.session.execute("ROLLBACK TO SAVEPOINT tidemark_new_keys");
    return Optional.empty();
  }

  private boolean appliesToLoad() {
    return transfer.isLarge()
        && transfer.load.tracking() == null
        && !transfer.load.hasLogChanges()
        && !transfer.writes.mustVerify()
        && transfer.keys.stream().noneMatch(key -> key.staged().kind() == TypeKind.NUMERIC);
  }

  /** A wrong answer only costs time, because the primary key would refuse the INSERT. */
  private boolean hasKeyOfTarget() {
    if (transfer.isTargetEmpty() || areAllKeysAboveTarget()) {
      return false;
    }
    return transfer.keys.stream().anyMatch(TargetColumn::needsCast)
        || transfer.session.hasRows(
            transfer.table.limitOne("SELECT 1 FROM " + transfer.matches(StageTransfer.ALWAYS)));
  }

  /** Keys often rise with the cursor, which shows that they are new without a join. */
  private boolean areAllKeysAboveTarget() {
    TargetColumn first = transfer.leadingIntegerKey().orElse(null);
    if (first == null) {
      return false;
    }
    SqlTemplate sql = transfer.sql();
    OptionalLong known = stage.lowestKey();
    String lowest =
        known.isPresent()
            ? Long.toString(known.getAsLong())
            : sql.of("(SELECT min({}) FROM {stage})", first.stagedQuoted());
    return !transfer.session.hasRows(
        sql.of(
            "SELECT 1 FROM (SELECT max({}) AS highest FROM {target}) found WHERE highest >= {}",
            first.quoted(),
            lowest));
  }
}
