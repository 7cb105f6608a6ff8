package dev.tidemark.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.cli.output.DisplayFormat;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.WatermarkChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description = "Lists the watermarks. For one entity, it also shows how that moved.")
final class StateShowVerb extends Verb {
  private static final int CHANGES_SHOWN = 50;

  @Parameters(
      paramLabel = "KEY",
      arity = "0..1",
      description = "One entity, as connection.entity, or a mirror.")
  Optional<String> key = Optional.empty();

  @Option(names = "--json", description = "Prints a list of {key, cursor, type, value}.")
  boolean json;

  @Override
  int run(CommandContext context) {
    Terminal terminal = context.terminal();
    try (StateStore store = stateOnly(context).state()) {
      List<EntityState> states =
          key.map(name -> named(context, store, name)).orElseGet(store::list);
      List<List<String>> rows =
          states.stream()
              .filter(state -> state.committed().watermark() != null)
              .map(StateShowVerb::row)
              .toList();
      List<String> header = List.of("key", "cursor", "type", "value");
      if (json) {
        ArrayNode list = JsonNodeFactory.instance.arrayNode();
        for (List<String> row : rows) {
          ObjectNode entry = list.addObject();
          IntStream.range(0, header.size()).forEach(i -> entry.put(header.get(i), row.get(i)));
        }
        terminal.print(list.toString());
        return 0;
      }
      (rows.isEmpty() ? List.of("There is no watermark yet.") : DisplayFormat.table(header, rows))
          .forEach(terminal::print);
      states.stream().flatMap(StateShowVerb::notes).forEach(terminal::print);
      key.filter(name -> states.size() == 1)
          .map(name -> store.history(states.get(0).key()))
          .filter(changes -> !changes.isEmpty())
          .ifPresent(changes -> history(changes).forEach(terminal::print));
    }
    return 0;
  }

  /** The project is loaded only if state has no record of this name. */
  private List<EntityState> named(CommandContext context, StateStore store, String name) {
    EntityState state = store.read(name);
    if (state.exists()) {
      return List.of(state);
    }
    LoadedProject loaded = loadWithAnyPipelines(context);
    List<String> keys = loaded.index().keysOf(name);
    List<String> known =
        loaded.external().withStoredFlows().flows().stream()
            .flatMap(flow -> flow.keys().stream())
            .toList();
    if (keys.contains(name) && !known.contains(name)) {
      throw new TidemarkException(
          ErrorCode.UNKNOWN_NAME,
          "the project reads no entity " + Problem.quote(name),
          NameSuggestions.among(name, known));
    }
    return keys.stream().map(store::read).toList();
  }

  private static List<String> row(EntityState state) {
    EntityProgress.Basis track = requireNonNull(state.committed().track());
    return List.of(
        state.key(),
        track.cursor(),
        track.type().label(),
        DisplayFormat.value(state.committed().watermark()));
  }

  private static Stream<String> notes(EntityState state) {
    Stream<String> open =
        Stream.ofNullable(state.intent())
            .map(intent -> state.key() + ": run " + intent.run() + " has a commit open");
    Stream<String> ahead =
        state.committed().sinks().entrySet().stream()
            .flatMap(
                sink ->
                    Stream.ofNullable(sink.getValue().ahead())
                        .filter(
                            own -> !Objects.equals(own.watermark(), state.committed().watermark()))
                        .map(
                            own ->
                                state.key()
                                    + ": "
                                    + sink.getKey()
                                    + " is ahead, at "
                                    + DisplayFormat.value(own.watermark())));
    Stream<String> files =
        Stream.ofNullable(state.committed().position())
            .flatMap(position -> Stream.ofNullable(position.files()))
            .map(
                seen ->
                    state.key()
                        + ": "
                        + DisplayFormat.count(seen.count(), "file")
                        + " on record as loaded");
    return Stream.of(files, open, ahead).flatMap(Function.identity());
  }

  private static List<String> history(List<WatermarkChange> changes) {
    int skipped = Math.max(0, changes.size() - CHANGES_SHOWN);
    List<String> lines =
        new ArrayList<>(
            List.of(
                skipped == 0
                    ? ""
                    : "(" + DisplayFormat.count(skipped, "earlier change") + " not shown)"));
    lines.addAll(
        DisplayFormat.table(
            List.of("at", "action", "by", "before", "after"),
            changes.stream()
                .skip(skipped)
                .map(
                    change ->
                        List.of(
                            change.at(),
                            change.action(),
                            change.by(),
                            DisplayFormat.value(change.before()),
                            DisplayFormat.value(change.after())))
                .toList()));
    return lines;
  }
}
