package dev.tidemark.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;
import static org.hamcrest.Matchers.not;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class YamlTest {
  @TempDir Path folder;

  private ConfigNode.Mapping read(byte[] bytes) throws IOException {
    Files.write(folder.resolve("f.yml"), bytes);
    return YamlReader.read(folder, "f.yml");
  }

  private String errorOf(String text) {
    return assertThrows(TidemarkException.class, () -> read(text.getBytes(UTF_8))).getMessage();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aFileSavedOnWindowsReadsTheSame(String charset) throws IOException {
    ConfigNode.Mapping map = read("\uFEFFa: no\r\nb: {c: 007, d: ${NAME}}\r\n".getBytes(charset));

    assertThat(
        map.get("a").orElseThrow(), is(new ConfigNode.Scalar("no", new FileLine("f.yml", 1))));
    assertThat(
        map.section("b").entries().stream()
            .map(entry -> ((ConfigNode.Scalar) entry.value()).text())
            .toList(),
        contains("007", "${NAME}"));
  }

  @Test
  void anyTextGivesAMapOrAnErrorWithItsPlace() throws IOException {
    List<String> pieces =
        List.of(
            ("a~: ~\n"
                    + "~  ~\t~- ~? ~[~]~{~}~,~\"~'~\\~\\U~\\x~99999999~&a ~*a~<<: ~!~!!map ~%~%YAML"
                    + " ~%TAG ~1.~---\n"
                    + "~...\n"
                    + "~|~>~2~#~${~🙂~\u001B~\u0085")
                .split("~"));
    Random random = new Random(5);
    for (int round = 0; round < 10_000; round++) {
      String text =
          random
              .ints(random.nextInt(10), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(joining());
      try {
        read(text.getBytes(UTF_8));
      } catch (RuntimeException e) {
        assertThat(text, e.toString(), matchesPattern("(?s).*TidemarkException.*\\(f.yml.*"));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a",
        "null",
        "- a: 'b' #c",
        "C:\\new \"x\"",
        " \t\n\u001B\u0085\uFEFF\uE000🙂",
        "${NAME}",
        "$${a}"
      })
  void aQuotedValueReadsBackTheSame(String value) throws IOException {
    assertThat(
        read(("a: " + YamlReader.quote(value)).getBytes(UTF_8)).get("a").orElseThrow(),
        is(new ConfigNode.Scalar(value, new FileLine("f.yml", 1))));
  }

  @Test
  void anErrorGivesTheLineAndNeverQuotesTheFile() {
    assertThat(
        errorOf("a: 1\npassword: \"hunter2\nb: 2"),
        allOf(containsString("TM102"), containsString("f.yml:"), not(containsString("hunter2"))));
    assertThat(errorOf("a:\n\tb: 2"), containsString("found a tab (f.yml:2)"));
    assertThat(
        errorOf("a:\n  b:\u00A01\n  c: 2"),
        containsString("no-break space stands where a plain one should (f.yml:2)"));
    assertThat(errorOf("a: 1\na: 2"), containsString("appears twice (f.yml:2)"));
  }

  @Test
  void whatIsPastALimitIsRefusedByName() {
    String bomb =
        IntStream.range(1, 30)
            .mapToObj(i -> "a" + i + ": &a" + i + " [*a" + (i - 1) + ", *a" + (i - 1) + "]\n")
            .collect(joining("", "a0: &a0 x\n", ""));

    assertThat(errorOf(bomb), containsString("200,000 values"));
    assertThat(errorOf("a: " + "[".repeat(5000)), containsString("32 levels"));
    assertThat(errorOf("#".repeat(1 << 21)), containsString("1 MiB"));
  }

  @Test
  void theEnvironmentIsExpandedUnlessEscaped() {
    assertThat(
        EnvironmentVariables.expand("<${TIDEMARK_TEST_PASSWORD}> $${X} $5", FileLine.of("f")),
        is("<tide-s3cret> ${X} $5"));
  }
}
