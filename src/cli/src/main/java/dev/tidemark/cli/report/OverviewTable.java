package dev.tidemark.cli.report;

import static java.util.stream.Collectors.joining;

import dev.tidemark.cli.output.DisplayFormat;
import dev.tidemark.state.RunRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The table at the top of the report, with one row for each entity. The page's script sorts and
 * filters it.
 */
record OverviewTable(List<EntityTimeline> timelines, Instant now) {
  private static final List<String> HEADINGS =
      List.of("Entity", "Status", "Lag", "Last run", "Rows read", "Time taken", "Backfill");

  Html html() {
    return timelines.isEmpty()
        ? Html.NONE
        : Html.of(
            """
            <section id="overview"><div class="filter"><input type="search" placeholder="Filter by name, status or error code" aria-label="Filter">
            <output></output></div><div class="scroll"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div></section>\
            """,
            Html.join(
                HEADINGS.stream().map(heading -> Html.of("<th><button>{}</button></th>", heading))),
            Html.join(IntStream.range(0, timelines.size()).mapToObj(this::row)));
  }

  private Html row(int number) {
    EntityTimeline timeline = timelines.get(number);
    RunRecord.Entity last = timeline.last().entity();
    return Html.of(
        """
        <tr><td><a href="#e{}">{}</a></td><td data-sort="{}"><span class="status {}">{}</span> {}</td><td data-sort="{}">{}</td>
        <td data-sort="{}">{}</td><td data-sort="{}">{}</td><td data-sort="{}">{}</td><td data-sort="{}">{}</td></tr>\
        """,
        number,
        timeline.key(),
        timeline.rank(),
        timeline.status(),
        timeline.status(),
        last.errors().stream().map(RunRecord.Fault::code).distinct().collect(joining(" ")),
        timeline.lag(now).map(Duration::toSeconds).orElse(Long.MAX_VALUE),
        lagOf(timeline, now),
        timeline.last().at().getEpochSecond(),
        DisplayFormat.moment(timeline.last().at()),
        last.rows(),
        DisplayFormat.number(last.rows()),
        last.durationMs(),
        DisplayFormat.time(Duration.ofMillis(last.durationMs())),
        timeline.progress().orElse(1),
        progressOf(timeline, "<span class=\"backfill\">{}</span>"));
  }

  static String lagOf(EntityTimeline timeline, Instant now) {
    return timeline.lag(now).map(DisplayFormat::time).orElse("not caught up yet");
  }

  /** The bar of a backfill in a template, or nothing if there is no backfill. */
  static Html progressOf(EntityTimeline timeline, String template) {
    return Html.join(
        timeline.progress().stream()
            .mapToLong(done -> (long) (100 * done))
            .mapToObj(
                percent ->
                    Html.of(
                        template,
                        Html.of(
                            "<progress max=\"100\" value=\"{}\"></progress> {}%",
                            percent, percent))));
  }
}
