package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.cli.output.DisplayFormat;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.engine.backend.Backends;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.state.RunHistory;
import dev.tidemark.state.RunRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "runs", description = "Lists the latest runs, newest first.")
final class RunsVerb extends Verb {
  @Option(names = "--limit", order = 1, paramLabel = "N", description = "How many; 20 if absent.")
  int limit = 20;

  @Option(
      names = "--json",
      order = 2,
      description = "Prints a list of objects, with each entity's part.")
  boolean json;

  @Override
  int run(CommandContext context) {
    if (limit < 1) {
      throw usage("--limit is below 1", "give a number of runs");
    }
    List<RunRecord> runs = latest(stateOnly(context), limit);
    Terminal terminal = context.terminal();
    if (json) {
      terminal.print(
          JsonNodeFactory.instance
              .arrayNode()
              .addAll(runs.stream().map(RunsVerb::object).toList())
              .toString());
    } else if (runs.isEmpty()) {
      terminal.print("There is no run yet.");
    } else {
      DisplayFormat.table(
              List.of("run", "started (UTC)", "status", "took", "read", "written", "errors"),
              runs.stream().map(RunsVerb::row).toList())
          .forEach(terminal::print);
    }
    return 0;
  }

  static List<RunRecord> latest(Backends backends, int most) {
    return backends.askState(store -> new RunHistory(store).latest(most));
  }

  private static List<String> row(RunRecord run) {
    Map<String, RowCounts> sinks = new HashMap<>();
    run.entities().forEach(entity -> sinks.putAll(entity.sinks()));
    return List.of(
        run.id(),
        DisplayFormat.moment(Instant.parse(run.startedAt())),
        run.status(),
        DisplayFormat.time(Duration.ofMillis(run.durationMs())),
        DisplayFormat.number(run.entities().stream().mapToLong(RunRecord.Entity::rows).sum()),
        DisplayFormat.number(
            sinks.values().stream()
                .mapToLong(counts -> counts.inserted() + counts.updated() + counts.deleted())
                .sum()),
        run.entities().stream()
            .flatMap(
                entity -> entity.errors().stream().map(error -> entity.key() + " " + error.code()))
            .distinct()
            .collect(joining(", ")));
  }

  private static JsonNode object(RunRecord run) {
    ObjectNode object =
        JsonNodeFactory.instance
            .objectNode()
            .put("runId", run.id())
            .put("startedAt", run.startedAt())
            .put("durationMs", run.durationMs())
            .put("status", run.status())
            .put("exitCode", run.exitCode());
    ArrayNode entities = object.putArray("entities");
    for (RunRecord.Entity entity : run.entities()) {
      ObjectNode part =
          entities
              .addObject()
              .put("key", entity.key())
              .put("status", entity.status())
              .put("rows", entity.rows())
              .put("durationMs", entity.durationMs())
              .put("watermarkBefore", Objects.toString(entity.before(), null))
              .put("watermark", Objects.toString(entity.after(), null))
              .put("caughtUp", entity.caughtUp())
              .put("lagSeconds", entity.lagSeconds());
      ArrayNode sinks = part.putArray("sinks");
      entity
          .sinks()
          .forEach(
              (name, counts) ->
                  sinks
                      .addObject()
                      .put("name", name)
                      .put("inserted", counts.inserted())
                      .put("updated", counts.updated())
                      .put("deleted", counts.deleted()));
      ArrayNode errors = part.putArray("errors");
      entity
          .errors()
          .forEach(
              error ->
                  errors.addObject().put("code", error.code()).put("message", error.message()));
    }
    return object;
  }
}
