package dev.tidemark.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.tidemark.cli.output.DisplayFormat;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.state.RunRecord;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The HTML page of {@code tidemark report}. {@code runs} are newest first. */
public record ReportPage(String project, List<RunRecord> runs, Instant now) {
  private static final int ERRORS_SHOWN = 30;

  private static final List<RunChart> CHARTS =
      List.of(
          new RunChart("Rows read", RunRecord.Entity::rows, DisplayFormat::number),
          new RunChart(
              "Rows a second",
              entity -> entity.rows() * 1000 / Math.max(1, entity.durationMs()),
              DisplayFormat::number),
          new RunChart(
              "Time taken",
              RunRecord.Entity::durationMs,
              millis -> DisplayFormat.time(Duration.ofMillis(millis))));

  public String html() {
    List<EntityTimeline> timelines = EntityTimeline.of(runs);
    Html script = resource("report.js");
    return Html.of(
            """
            <!doctype html>
            <html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'">
            <title>{} - Tidemark</title><style>{}</style></head>
            <body><header><h1>{}</h1><p>{} Written {}. All times are UTC.</p></header>
            <main>{}
            {}
            {}</main><script>{}</script></body></html>
            """,
            Base64.getEncoder()
                .encodeToString(Identifiers.sha256().digest(script.markup().getBytes(UTF_8))),
            project,
            resource("report.css"),
            project,
            summary(timelines),
            DisplayFormat.moment(now),
            new OverviewTable(timelines, now).html(),
            errors(timelines),
            Html.join(
                IntStream.range(0, timelines.size()).mapToObj(i -> card(timelines.get(i), i))),
            script)
        .markup();
  }

  private static Html resource(String name) {
    try (InputStream file = requireNonNull(ReportPage.class.getResourceAsStream(name))) {
      // A browser does the same to the page before it checks the script's hash.
      return new Html(new String(file.readAllBytes(), UTF_8).replace("\r\n", "\n"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String summary(List<EntityTimeline> timelines) {
    if (runs.isEmpty()) {
      return "There is no run yet.";
    }
    long unfinished = runs.stream().filter(run -> run.exitCode() == null).count();
    return timelines.stream()
            .collect(groupingBy(EntityTimeline::status, TreeMap::new, Collectors.counting()))
            .entrySet()
            .stream()
            .map(status -> status.getValue() + " " + status.getKey())
            .collect(joining(", "))
        + ", over the last "
        + DisplayFormat.count(runs.size(), "run")
        + (unfinished == 0 ? "." : ", of which " + unfinished + " did not end.");
  }

  /** A card is shown only while its link in the overview is followed. */
  private Html card(EntityTimeline timeline, int number) {
    RunRecord.Entity last = timeline.last().entity();
    Html sinks =
        Html.join(
            last.sinks().entrySet().stream()
                .map(
                    sink ->
                        Html.of(
                            "<li><code>{}</code> {}</li>",
                            sink.getKey(),
                            DisplayFormat.changes(sink.getValue()))));
    return Html.of(
        """
        <section class="entity" id="e{}"><h2><span class="status {}">{}</span> {} <a href="#overview">Back to the overview</a></h2>
        <p>Lag {}. Last run {}, in {}{}</p>{}{}
        <div class="charts">{}</div><ul>{}</ul></section>\
        """,
        number,
        timeline.status(),
        timeline.status(),
        timeline.key(),
        OverviewTable.lagOf(timeline, now),
        DisplayFormat.moment(timeline.last().at()),
        DisplayFormat.time(Duration.ofMillis(last.durationMs())),
        last.after() == null ? Html.NONE : Html.of(". Watermark <code>{}</code>", last.after()),
        OverviewTable.progressOf(timeline, "<p class=\"backfill\">Backfill {}</p>"),
        Html.join(
            last.errors().stream()
                .map(
                    error ->
                        Html.of(
                            "<p class=\"error\"><b>{}</b> {}</p>", error.code(), error.message()))),
        Html.join(CHARTS.stream().map(chart -> chart.of(timeline))),
        sinks);
  }

  private static Html errors(List<EntityTimeline> timelines) {
    Html rows =
        Html.join(
            timelines.stream()
                .flatMap(timeline -> timeline.points().stream())
                .sorted(Comparator.comparing(EntityTimeline.Point::at).reversed())
                .flatMap(
                    point ->
                        point.entity().errors().stream()
                            .map(
                                error ->
                                    Html.of(
                                        "<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>",
                                        DisplayFormat.moment(point.at()),
                                        point.entity().key(),
                                        error.code(),
                                        error.message())))
                .limit(ERRORS_SHOWN));
    return rows.equals(Html.NONE)
        ? rows
        : Html.of(
            "<section><h2>Latest"
                + " errors</h2><table><tr><th>Run</th><th>Entity</th><th>Code</th><th>Message</th></tr>{}</table></section>",
            rows);
  }
}
