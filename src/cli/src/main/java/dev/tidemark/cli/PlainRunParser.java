package dev.tidemark.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads the command line that schedulers use most: {@code run}, with nothing but names and {@code
 * --project}. Starting the full parser would take a fifth of a run that finds nothing new.
 */
final class PlainRunParser {
  private PlainRunParser() {}

  /** Empty for any other command line, which the full parser then reads or refuses. */
  static Optional<Verb> parse(List<String> line) {
    if (line.isEmpty() || !line.get(0).equals("run")) {
      return Optional.empty();
    }
    RunVerb verb = new RunVerb();
    List<String> words = new ArrayList<>(line.subList(1, line.size()));
    int option = words.indexOf("--project");
    if (option >= 0 && option + 1 < words.size() && isPlain(words.get(option + 1))) {
      verb.project = Path.of(words.remove(option + 1));
      words.remove(option);
    }
    verb.names = words;
    return words.stream().allMatch(PlainRunParser::isPlain) ? Optional.of(verb) : Optional.empty();
  }

  private static boolean isPlain(String word) {
    return !word.startsWith("-") && word.chars().allMatch(c -> c >= ' ' && c <= '~');
  }
}
