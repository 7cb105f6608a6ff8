package dev.tidemark.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tidemark.cli.output.DisplayFormat;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.engine.log.ChangeLogAdmin;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.spi.log.ReplicationLag;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description =
        "Shows each entity's lag, the log that its server keeps, and its health. Exits 1 if a run"
            + " would stop.")
final class CdcStatusVerb extends Verb {
  @Parameters(paramLabel = "NAME", description = NAMES)
  List<String> names = new ArrayList<>();

  @Option(names = "--json", description = "Prints a list of objects.")
  boolean json;

  @Override
  int run(CommandContext context) {
    LoadedProject loaded = loadProject(context);
    ChangeLogAdmin admin = CdcVerb.admin(context, loaded);
    List<ChangeLogAdmin.Status> all =
        CdcVerb.entitiesOf(admin, select(loaded, names)).stream().map(admin::status).toList();
    Terminal terminal = context.terminal();
    if (json) {
      terminal.print(
          JsonNodeFactory.instance
              .arrayNode()
              .addAll(all.stream().map(CdcStatusVerb::object).toList())
              .toString());
    } else if (all.isEmpty()) {
      terminal.print(CdcVerb.NONE);
    } else {
      DisplayFormat.table(
              List.of("key", "log", "position", "lag", "retained", "health"),
              all.stream().map(CdcStatusVerb::row).toList())
          .forEach(terminal::print);
    }
    List<Problem> problems =
        all.stream()
            .flatMap(status -> Stream.ofNullable(status.lag().problem()))
            .distinct()
            .toList();
    problems.forEach(terminal::report);
    return ErrorCode.exitCodeOf(problems);
  }

  private static List<String> row(ChangeLogAdmin.Status status) {
    ReplicationLag standing = status.lag();
    return List.of(
        status.entity().toString(),
        status.log(),
        DisplayFormat.value(status.position()),
        amount(standing.lagBytes(), standing.lagTime()),
        amount(standing.retainedBytes(), standing.retention()),
        health(status));
  }

  private static String amount(@Nullable Long bytes, @Nullable Duration time) {
    StringJoiner both = new StringJoiner(", ").setEmptyValue("-");
    Optional.ofNullable(bytes).map(DisplayFormat::bytes).ifPresent(both::add);
    Optional.ofNullable(time).map(DisplayFormat::time).ifPresent(both::add);
    return both.toString();
  }

  private static String health(ChangeLogAdmin.Status status) {
    Problem problem = status.lag().problem();
    if (problem == null) {
      return status.position() == null ? "no snapshot yet" : "ok";
    }
    return switch (problem.code()) {
      case LOG_GAP -> "gap";
      case LOG_NOT_READY -> "not ready";
      default -> "unknown";
    };
  }

  private static JsonNode object(ChangeLogAdmin.Status status) {
    ReplicationLag standing = status.lag();
    return JsonNodeFactory.instance
        .objectNode()
        .put("key", status.entity().toString())
        .put("log", status.log())
        .put("position", Objects.toString(status.position(), null))
        .put("head", Objects.toString(standing.head(), null))
        .put("lagBytes", standing.lagBytes())
        .put("lagSeconds", seconds(standing.lagTime()))
        .put("retainedBytes", standing.retainedBytes())
        .put("retentionSeconds", seconds(standing.retention()))
        .put("health", health(status));
  }

  private static @Nullable Long seconds(@Nullable Duration duration) {
    return duration == null ? null : duration.toSeconds();
  }
}
