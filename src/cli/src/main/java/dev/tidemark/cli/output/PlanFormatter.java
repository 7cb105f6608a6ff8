package dev.tidemark.cli.output;

import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.SinkLoad;
import dev.tidemark.core.connector.WriteStrategy;
import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.log.LogIncrement;
import dev.tidemark.pipelines.log.SnapshotIncrement;
import dev.tidemark.pipelines.plan.JobPlan;
import dev.tidemark.pipelines.plan.QueryPlan;
import dev.tidemark.pipelines.plan.ReadPlan;
import dev.tidemark.pipelines.plan.SinkPlan;
import dev.tidemark.pipelines.slice.Increment;
import dev.tidemark.sql.Query;
import dev.tidemark.state.EntityProgress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** A plan as lines of text. */
public final class PlanFormatter {
  private PlanFormatter() {}

  public static List<String> of(Flow flow, JobPlan plan) {
    List<String> lines = new ArrayList<>();
    for (ReadPlan reading : plan.readings()) {
      describe(plan, reading, lines);
    }
    if (plan.isIdle()) {
      lines.add(
          (plan.readings().isEmpty() ? String.join(", ", flow.keys()) + ": " : "  ")
              + "nothing new, so a run would write nothing");
    }
    for (QueryPlan feed : plan.feeds()) {
      Query query = feed.query().query();
      lines.add("  pipeline " + query.name() + ": " + query.route().description());
      feed.targets()
          .forEach(target -> lines.add("    -> " + target.key() + ": " + describe(target)));
    }
    return lines;
  }

  private static void describe(JobPlan plan, ReadPlan reading, List<String> lines) {
    EntityKey entity = reading.input().key();
    IntFunction<String> splits =
        slice ->
            DisplayFormat.count(
                plan.splits().stream()
                    .filter(split -> split.entity().equals(entity) && split.slice() == slice)
                    .count(),
                "split");
    String rows =
        reading.estimatedRows() == 0 || plan.isIdle()
            ? ""
            : ", about " + DisplayFormat.count(reading.estimatedRows(), "row");
    Increment increment = reading.increment();
    if (increment == null) {
      lines.add(entity + ": full read" + (plan.isIdle() ? "" : " in " + splits.apply(0)) + rows);
      return;
    }
    EntityProgress base =
        plan.baselines().stream()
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
            + (reading.input().goesByModifiedTime()
                ? "by modified time"
                : "on " + cursor.column() + " (" + cursor.type().label() + ")")
            + ", watermark "
            + DisplayFormat.value(base.watermark())
            + rows);
    for (int i = 0; !plan.isIdle() && i < reading.slices(); i++) {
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
