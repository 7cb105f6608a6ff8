package dev.tidemark.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class PlainRunParserTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"run", "run a b", "run --project shop", "run a --project ../shop b", "run @file"})
  void itAgreesWithTheFullParser(String text) {
    List<String> line = List.of(text.split(" "));
    RunVerb full = new RunVerb();
    new CommandLine(full)
        .setExpandAtFiles(false)
        .parseArgs(line.stream().skip(1).toArray(String[]::new));

    RunVerb quick = (RunVerb) PlainRunParser.parse(line).orElseThrow();

    assertThat(quick.names, is(full.names));
    assertThat(quick.project, is(full.project));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "plan",
        "run --help",
        "run --project",
        "run --project --all",
        "run --project a --project b",
        "run --project=a",
        "run –project a"
      })
  void itLeavesAnyOtherLineToTheFullParser(String text) {
    assertThat(PlainRunParser.parse(List.of(text.split(" "))).isPresent(), is(false));
  }
}
