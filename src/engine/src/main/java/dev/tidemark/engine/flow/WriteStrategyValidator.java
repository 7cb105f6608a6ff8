package dev.tidemark.engine.flow;

import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;

/** Refuses a sink that would lose or double rows, given how its sources are read. */
record WriteStrategyValidator(FlowOutput output) {
  void check(FlowInput input) {
    if (input.followsLog()) {
      requireFitForLog(input);
    } else {
      requireFitForIncrements(input);
    }
  }

  private void requireFitForIncrements(FlowInput input) {
    WriteSpec write = output.write();
    Options sync = input.syncOptions();
    boolean canMerge = output.has(Capability.MERGE);
    if (write.strategy() == WriteStrategy.REPLACE) {
      String other = canMerge ? "'merge'" : "'append' with duplicates: 'accept'";
      throw illegal(
          "replace would leave "
              + output.key()
              + " with only the latest increment of "
              + input.key(),
          WriteSpec.STRATEGY,
          "use strategy: " + other + ", or read the source in full");
    }
    if (write.strategy() == WriteStrategy.APPEND && !write.options().has(WriteSpec.DUPLICATES)) {
      throw illegal(
          output.key()
              + " appends the increments of "
              + input.key()
              + ", so a reset would deliver its rows again",
          WriteSpec.STRATEGY,
          "add duplicates: 'accept' to agree to that"
              + (canMerge ? ", or use strategy: 'merge'" : ""));
    }
    if (write.strategy() == WriteStrategy.APPEND
        && sync.find(SyncOptions.ON_NULL_CURSOR).orElse("").equals("load")) {
      throw new TidemarkException(
          ErrorCode.ILLEGAL_PAIR,
          "'on_null_cursor: load' would append the same rows to " + output.key() + " on every run",
          sync.placeOf(SyncOptions.ON_NULL_CURSOR),
          "remove it" + (canMerge ? ", or " + FlowOutput.MERGE_INSTEAD : ""));
    }
    if (write.options().has(WriteSpec.ON_DELETE) && write.onDelete() != OnDelete.IGNORE) {
      throw illegal(
          output.key()
              + " asks for deletes, which an incremental read of "
              + input.key()
              + " never sees",
          WriteSpec.ON_DELETE,
          "remove 'on_delete', or read the source with 'mode: cdc' or in full");
    }
  }

  private void requireFitForLog(FlowInput input) {
    WriteSpec write = output.write();
    String changes = "the changes of " + input.key();
    if (output.appends()) {
      requireRowWise(input, WriteSpec.STRATEGY, "");
      return;
    }
    if (!write.strategy().isKeyed()) {
      throw illegal(
          write.strategy().label() + " cannot apply " + changes + " to " + output.key(),
          WriteSpec.STRATEGY,
          "write to a table with strategy: 'merge' and 'on_delete', or keep every change with"
              + " strategy: 'scd2' or 'append'");
    }
    if (write.strategy() == WriteStrategy.MERGE && !write.options().has(WriteSpec.ON_DELETE)) {
      throw illegal(
          output.key() + " does not say what to do with the deletes of " + input.key(),
          WriteSpec.STRATEGY,
          "add on_delete: 'delete', 'soft' or 'ignore'");
    }
    if (write.onDelete() == OnDelete.IGNORE) {
      return;
    }
    requireRowWise(input, WriteSpec.ON_DELETE, ", or set on_delete: 'ignore'");
    if (write.options().has(WriteSpec.ORDER_BY) || write.refusesDuplicates()) {
      boolean orders = write.options().has(WriteSpec.ORDER_BY);
      throw illegal(
          changes + " repeat their keys, and apply in the order of the log",
          orders ? WriteSpec.ORDER_BY : WriteSpec.DUPLICATES,
          "remove " + (orders ? "'order_by'" : "'duplicates'"));
    }
  }

  private void requireRowWise(FlowInput input, Option<?> option, String otherFix) {
    if (!output.isRowWise()) {
      output.query().requireKnownFunctions();
      throw illegal(
          "the SQL of "
              + Problem.quote(output.pipeline())
              + " is not row-wise, so a delete in "
              + input.key()
              + " cannot be traced to rows of "
              + output.key(),
          option,
          "mirror the table first and run this SQL on the mirror" + otherFix);
    }
  }

  private TidemarkException illegal(String what, Option<?> option, String fix) {
    return new TidemarkException(
        ErrorCode.ILLEGAL_PAIR, what, output.write().options().placeOf(option), fix);
  }
}
