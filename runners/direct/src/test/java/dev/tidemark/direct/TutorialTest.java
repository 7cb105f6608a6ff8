package dev.tidemark.direct;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Follows the tutorial as a reader would in a shell. */
class TutorialTest extends DocsFixture {
  /** A shell command with any here-document, then the lines that the page shows as its output. */
  private static final Pattern SHELL_COMMAND =
      Pattern.compile(
          "(?:\\$ )?(?<line>.*?)(?: <<'EOF'\n(?<input>(?s:.*?))EOF)?\n"
              + "(?<output>(?:(?!\\$ |cat ).*\n)*)");

  /** Hides what differs between two runs, and the advice that the tutorial shortens. */
  private static List<String> comparable(String output) {
    return untimed(
        output
            .replaceAll("\\d{8}T\\d{9}Z-\\w+|[\\d-]{10}T[\\d:]{8}Z", "*")
            .replaceAll("(?m)^(error TM213.* Fix: ).*", "$1")
            .lines());
  }

  /** Does what a shell would do with a command of the tutorial, and returns what it prints. */
  private String shell(String line, String input) throws IOException {
    String[] words = line.split(" ", 3);
    return switch (words[0]) {
      case "tidemark" -> {
        Result result = command(line);
        assertThat(result.toString(), result.exit(), is(result.err().isEmpty() ? 0 : 1));
        yield result.out() + result.err();
      }
      case "sqlite3" -> sqlite(words[1], words.length == 3 ? words[2].replace("\"", "") : input);
      case "cat" -> cat(words, input);
      case "mkdir" -> {
        Files.createDirectory(folder.resolve(words[1]));
        yield "";
      }
      default -> throw new AssertionError("this test cannot run: " + line);
    };
  }

  private String sqlite(String file, String statements) {
    Sql sql = Sql.sqlite(folder.resolve(file));
    if (statements.startsWith("SELECT")) {
      return String.join("\n", sql.rows(statements));
    }
    sql.execute(statements.split(";\n"));
    return "";
  }

  /** Writes a file, appends to a file, or prints the files that match {@code folder/*.suffix}. */
  private String cat(String[] words, String input) {
    if (words[1].startsWith(">")) {
      write(
          words[2], (words[1].equals(">>") ? Folders.read(folder.resolve(words[2])) : "") + input);
      return "";
    }
    String[] glob = words[1].split("/\\*", 2);
    return Folders.files(folder.resolve(glob[0]), glob[1]).stream()
        .sorted()
        .map(Folders::read)
        .collect(joining());
  }

  @Test
  void everyCommandOfTheTutorialPrintsWhatThePageShows() throws IOException {
    for (MatchResult block :
        find("(?s)```(?:sh|console)\n(.*?)```", ROOT.resolve("docs/tutorial.md"))) {
      Matcher step = SHELL_COMMAND.matcher(block.group(1));
      while (step.find()) {
        assertThat(
            step.group("line"),
            comparable(shell(step.group("line"), step.group("input"))),
            is(comparable(step.group("output"))));
      }
    }

    assertThat(
        Sql.sqlite(folder.resolve("warehouse.db"))
            .rows("SELECT order_id, customer, status FROM orders ORDER BY 1"),
        contains("1|ADA|shipped", "3|CHO|paid", "4|DEV|new"));
  }
}
