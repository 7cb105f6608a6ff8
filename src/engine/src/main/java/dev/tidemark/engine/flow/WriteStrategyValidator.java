package dev.tidemark.engine.flow;

import dev.tidemark.engine.query.QueryRoute;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;

/** Refuses a sink that would lose or double rows, given how its sources are read. */
record WriteStrategyValidator(Flow flow, FlowOutput output) {
  static void check(Flow flow, ProblemCollector problems) {
    for (FlowOutput output : flow.outputs()) {
      WriteStrategyValidator pairing = new WriteStrategyValidator(flow, output);
      for (FlowInput input : flow.incrementalInputsOf(output)) {
        problems.check(
            () -> {
              if (input.followsLog()) {
                pairing.requireFitForLog(input);
              } else {
                pairing.requireFitForIncrements(input);
              }
            });
      }
    }
  }

  private void requireFitForIncrements(FlowInput input) {
    WriteSpec write = output.write();
    Options sync = input.read().sync().options();
    if (write.strategy() == WriteStrategy.REPLACE) {
      throw illegal(
          "replace would leave "
              + output.key()
              + " with only the latest increment of "
              + input.key(),
          WriteSpec.STRATEGY,
          (output.has(Capability.MERGE)
                  ? "use strategy: 'merge'"
                  : "use strategy: 'append' with duplicates: 'accept'")
              + ", or read the source in full");
    }
    if (write.strategy() == WriteStrategy.APPEND && !write.options().has(WriteSpec.DUPLICATES)) {
      throw illegal(
          output.key()
              + " appends the increments of "
              + input.key()
              + ", so a reset would deliver its rows again",
          WriteSpec.STRATEGY,
          "add duplicates: 'accept' to agree to that"
              + (output.has(Capability.MERGE) ? ", or use strategy: 'merge'" : ""));
    }
    if (write.strategy() == WriteStrategy.APPEND
        && sync.find(SyncOptions.ON_NULL_CURSOR).orElse("").equals("load")) {
      throw new TidemarkException(
          ErrorCode.ILLEGAL_PAIR,
          "'on_null_cursor: load' would append the same rows to " + output.key() + " on every run",
          sync.placeOf(SyncOptions.ON_NULL_CURSOR),
          "remove it" + (output.has(Capability.MERGE) ? ", or " + FlowOutput.MERGE_INSTEAD : ""));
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
    if (!write.strategy().isKeyed()) {
      throw illegal(
          write.strategy().label() + " cannot apply " + changes + " to " + output.key(),
          WriteSpec.STRATEGY,
          "write to a table with strategy: 'merge' and 'on_delete', or keep every change with"
              + " strategy: 'scd2'");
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
    if (output.query().route() == QueryRoute.WHOLE) {
      output.query().requireKnownFunctions();
      throw illegal(
          "the SQL of "
              + Problem.quote(output.query().name())
              + " is not row-wise, so a delete in "
              + input.key()
              + " cannot be traced to rows of "
              + output.key(),
          WriteSpec.ON_DELETE,
          "mirror the table first and run this SQL on the mirror, or set on_delete: 'ignore'");
    }
    if (write.options().has(WriteSpec.ORDER_BY) || write.refusesDuplicates()) {
      boolean orders = write.options().has(WriteSpec.ORDER_BY);
      throw illegal(
          changes + " repeat their keys, and apply in the order of the log",
          orders ? WriteSpec.ORDER_BY : WriteSpec.DUPLICATES,
          "remove " + (orders ? "'order_by'" : "'duplicates'"));
    }
  }

  private TidemarkException illegal(String what, Option<?> option, String fix) {
    return new TidemarkException(
        ErrorCode.ILLEGAL_PAIR, what, output.write().options().placeOf(option), fix);
  }
}
