package dev.tidemark.cli.report;

import dev.tidemark.cli.output.DisplayFormat;
import dev.tidemark.state.RunRecord;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One measure of an entity's latest runs, as a bar for each.
 *
 * @param measure gives null for a run that has none
 */
record RunChart(
    String title,
    Function<RunRecord.Entity, @Nullable Long> measure,
    LongFunction<String> spelling) {
  private static final int RUNS = 60;
  private static final int FEWEST_SLOTS = 20;
  private static final int HEIGHT = 48;
  private static final int SLOT = 10;

  Html of(EntityTimeline timeline) {
    List<EntityTimeline.Point> points =
        timeline
            .points()
            .subList(Math.max(0, timeline.points().size() - RUNS), timeline.points().size());
    long most =
        points.stream()
            .flatMap(point -> Stream.ofNullable(measure.apply(point.entity())))
            .max(Comparator.naturalOrder())
            .orElse(-1L);
    if (most < 0) {
      return Html.of("<figure><figcaption>{}<b>none</b></figcaption></figure>", title);
    }
    Long latest = measure.apply(timeline.last().entity());
    Html bars =
        Html.join(IntStream.range(0, points.size()).mapToObj(i -> bar(points.get(i), i, most)));
    return Html.of(
        """
        <figure><figcaption>{}<b>{}</b></figcaption>
        <svg role="img" aria-label="{} in each run" viewBox="0 0 {} {}" preserveAspectRatio="none">{}</svg>
        <small><span>since {}</span><span>highest {}</span></small></figure>\
        """,
        title,
        latest == null ? "none" : spelling.apply(latest),
        title,
        SLOT * Math.max(FEWEST_SLOTS, points.size()),
        HEIGHT,
        bars,
        DisplayFormat.moment(points.get(0).at()),
        spelling.apply(most));
  }

  private Html bar(EntityTimeline.Point point, int place, long most) {
    Long value = measure.apply(point.entity());
    long height =
        Math.max(
            point.failed() ? 4 : 1,
            value == null ? 0 : Math.round((double) HEIGHT * value / Math.max(1, most)));
    return Html.of(
        "<rect class=\"{}\" x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\"><title>{}:"
            + " {}{}</title></rect>",
        point.failed() ? "failed" : "ok",
        place * SLOT,
        HEIGHT - height,
        SLOT - 2,
        height,
        DisplayFormat.moment(point.at()),
        value == null ? "none" : spelling.apply(value),
        point.failed() ? ", failed" : "");
  }
}
