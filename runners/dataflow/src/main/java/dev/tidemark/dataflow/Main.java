package dev.tidemark.dataflow;

import dev.tidemark.cli.ProcessEntryPoint;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The entry point of the jar, for {@code tidemark run --runner dataflow} or a Flex Template's
 * launcher.
 */
public final class Main {
  private static final String COMMAND = "--command=";

  private Main() {}

  public static void main(String[] arguments) {
    ProcessEntryPoint.run(
        new DataflowRunnerAdapter(),
        fromTemplate(List.of(arguments)).toArray(String[]::new),
        Set.of(Main.class.getName()));
  }

  /** A template's launcher passes only Beam options, with our own command line as one of them. */
  static List<String> fromTemplate(List<String> arguments) {
    Optional<String> command =
        arguments.stream().filter(argument -> argument.startsWith(COMMAND)).findFirst();
    if (command.isEmpty()) {
      return arguments;
    }
    return Stream.of(
            Pattern.compile("\\s+")
                .splitAsStream(command.get().substring(COMMAND.length()).strip()),
            Stream.of("--"),
            arguments.stream()
                .filter(
                    argument -> !argument.startsWith(COMMAND) && !argument.startsWith("--runner=")))
        .flatMap(part -> part)
        .toList();
  }
}
