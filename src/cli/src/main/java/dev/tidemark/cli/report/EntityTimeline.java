package dev.tidemark.cli.report;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.project.mirror.MirrorFailure;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.state.RunRecord;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One entity's part in each run, oldest first. */
record EntityTimeline(String key, List<Point> points) {
  private static final List<String> STATUSES = List.of("failed", "busy", "behind", "running", "ok");

  /** Its part in one run. */
  record Point(Instant at, RunRecord.Entity entity, Optional<Instant> completeUpTo) {
    boolean failed() {
      return entity.status().equals("failed");
    }
  }

  /** One timeline for each entity. Those that need attention come first. */
  static List<EntityTimeline> of(List<RunRecord> runs) {
    Map<String, List<Point>> points = new TreeMap<>();
    runs.stream()
        .sorted(Comparator.comparing(RunRecord::id))
        .forEach(
            run ->
                run.entities()
                    .forEach(
                        entity ->
                            points
                                .computeIfAbsent(entity.key(), key -> new ArrayList<>())
                                .add(
                                    new Point(
                                        run.lastRunOf(entity), entity, run.completeUpTo(entity)))));
    // A whole mirror has a record only while none of its tables is known.
    Set<String> latest =
        runs.stream()
            .limit(1)
            .flatMap(run -> run.entities().stream())
            .map(RunRecord.Entity::key)
            .collect(toSet());
    points.keySet().removeIf(key -> key.startsWith(MirrorFailure.PREFIX) && !latest.contains(key));
    return points.entrySet().stream()
        .map(each -> new EntityTimeline(each.getKey(), each.getValue()))
        .sorted(Comparator.comparingInt(EntityTimeline::rank))
        .toList();
  }

  Point last() {
    return points.get(points.size() - 1);
  }

  /** One of failed, busy, running, behind and ok. */
  String status() {
    RunRecord.Entity last = last().entity();
    return !last.status().equals("success")
        ? last.status()
        : last.after() != null && !last.caughtUp() ? "behind" : "ok";
  }

  /** The place of its status in the report: 0 for a failure, and the last for ok. */
  int rank() {
    return STATUSES.indexOf(status());
  }

  /** How long ago the sinks were last known to have all rows. Empty if they never were. */
  Optional<Duration> lag(Instant now) {
    return points.stream()
        .flatMap(point -> point.completeUpTo().stream())
        .max(Comparator.naturalOrder())
        .map(time -> Duration.ofSeconds(Math.max(0, Duration.between(time, now).toSeconds())));
  }

  /** How much of the way from where a backfill began to its goal is done, if one is under way. */
  OptionalDouble progress() {
    int first = points.size();
    while (first > 0 && !points.get(first - 1).entity().caughtUp()) {
      first--;
    }
    List<RunRecord.Entity> backfill =
        points.subList(first, points.size()).stream().map(Point::entity).toList();
    // A run that failed before it loaded a slice is behind too, but it has begun no backfill.
    if (backfill.stream().allMatch(each -> Objects.equals(each.before(), each.after()))) {
      return OptionalDouble.empty();
    }
    CursorValue now =
        backfill.stream()
            .flatMap(each -> Stream.ofNullable(each.after()))
            .reduce((earlier, later) -> later)
            .orElse(null);
    Optional<CursorValue> start =
        backfill.stream()
            .flatMap(each -> Stream.of(each.before(), each.start(), each.after()))
            .filter(value -> value != null && now != null && value.type() == now.type())
            .min(Comparator.naturalOrder());
    Optional<CursorValue> goal =
        backfill.stream()
            .flatMap(each -> Stream.ofNullable(each.goal()))
            .reduce((earlier, later) -> later);
    if (now == null
        || start.isEmpty()
        || goal.filter(value -> value.type() == now.type() && value.isAbove(now)).isEmpty()) {
      return OptionalDouble.empty();
    }
    BigDecimal from = start.get().number();
    return OptionalDouble.of(
        now.number().subtract(from).doubleValue()
            / goal.get().number().subtract(from).doubleValue());
  }
}
