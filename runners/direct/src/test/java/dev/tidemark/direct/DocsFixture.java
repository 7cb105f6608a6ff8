package dev.tidemark.direct;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.cli.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A project in which to run the commands that the docs show. */
abstract class DocsFixture extends ProjectFixture {
  static final Path ROOT = Path.of("../..");

  static List<MatchResult> find(String pattern, Path page) {
    return Pattern.compile(pattern).matcher(Folders.read(page)).results().toList();
  }

  /** Runs a line of a shell example in this test's project. */
  Result command(String line) {
    return tidemark(line.replaceAll("^.*?tidemark |--project \\S+| #.*", "").strip().split(" +"));
  }

  static List<String> untimed(Stream<String> lines) {
    return lines.map(line -> line.replaceFirst("; [\\d.]+ m?s$", "")).toList();
  }

  static String example(String page, String language, int number) {
    Path file = ROOT.resolve(page.equals("README") ? "README.md" : "docs/" + page + ".md");
    return find("(?s)```" + language + "\n(.*?)```", file).get(number).group(1);
  }
}
