package dev.tidemark.cli.output;

import dev.tidemark.engine.cursor.Increment;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.log.LogIncrement;
import dev.tidemark.engine.log.SnapshotIncrement;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.QueryPlan;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.engine.plan.SinkPlan;
import dev.tidemark.engine.query.Query;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.state.EntityProgress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** A plan as lines of text. */
public final class PlanFormatter {
  private PlanFormatter() {}

  public static List<String> of(Flow flow, JobPlan plan) {
    List<String> lines = new ArrayList<>();
    for (ReadPlan readPlan : plan.readPlans()) {
      describe(plan, readPlan, lines);
    }
    if (plan.isIdle()) {
      lines.add(
          (plan.readPlans().isEmpty() ? String.join(", ", flow.keys()) + ": " : "  ")
              + "nothing new, so a run would write nothing");
    }
    for (QueryPlan queryPlan : plan.queryPlans()) {
      Query query = queryPlan.query().query();
      lines.add("  pipeline " + query.name() + ": " + query.route().description());
      queryPlan
          .sinkPlans()
          .forEach(target -> lines.add("    -> " + target.key() + ": " + describe(target)));
    }
    return lines;
  }

  private static void describe(JobPlan plan, ReadPlan readPlan, List<String> lines) {
    EntityKey entity = readPlan.input().key();
    IntFunction<String> splits =
        slice ->
            DisplayFormat.count(
                plan.splits().stream()
                    .filter(split -> split.entity().equals(entity) && split.slice() == slice)
                    .count(),
                "split");
    String rows =
        readPlan.estimatedRows() == 0 || plan.isIdle()
            ? ""
            : ", about " + DisplayFormat.count(readPlan.estimatedRows(), "row");
    Increment increment = readPlan.increment();
    if (increment == null) {
      lines.add(entity + ": full read" + (plan.isIdle() ? "" : " in " + splits.apply(0)) + rows);
      return;
    }
    EntityProgress base =
        plan.startingStates().stream()
            .filter(each -> each.key().equals(entity.toString()))
            .findFirst()
            .orElseThrow()
            .base();
    Cursor cursor = increment.cursor();
    if (increment instanceof LogIncrement) {
      lines.add(
          entity
              + (increment instanceof SnapshotIncrement
                  ? ": a snapshot in "
                      + splits.apply(0)
                      + rows
                      + ", and from then on its change log"
                  : ": its change log, from " + DisplayFormat.value(base.watermark())));
      return;
    }
    lines.add(
        entity
            + ": incremental "
            + (readPlan.input().usesModifiedTime()
                ? "by modified time"
                : "on " + cursor.column() + " (" + cursor.type().label() + ")")
            + ", watermark "
            + DisplayFormat.value(base.watermark())
            + rows);
    for (int i = 0; !plan.isIdle() && i < readPlan.slices(); i++) {
      lines.add("  slice " + (i + 1) + ": " + increment.describe(i) + ", in " + splits.apply(i));
    }
    if (!increment.caughtUp()) {
      lines.add("  more slices follow, up to " + increment.goal());
    }
  }

  private static String describe(SinkPlan target) {
    SinkLoad load = target.load();
    WriteStrategy strategy = target.output().write().strategy();
    return strategy.label()
        + (load.merge() == null ? "" : " on " + String.join(", ", load.merge().keys()))
        + (load.tracking() == null || load.tracking().onDelete() == OnDelete.IGNORE
            ? ""
            : ", on_delete: " + load.tracking().onDelete().label())
        + (load.empties() && strategy != WriteStrategy.REPLACE ? ", after emptying it" : "");
  }
}
