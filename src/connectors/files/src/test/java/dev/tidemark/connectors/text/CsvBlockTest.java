package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.testing.Folders;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the quick paths for plain rows to the general code, on random files. */
class CsvBlockTest {
  /** The usual values of a column, in which # is any digit and ? is a digit from 0 to 2. */
  private static final List<String> COLUMNS =
      List.of(
          "1##",
          "-#.##",
          "1#.###",
          "#.#0",
          "202#-0#-1#",
          "202#-1?-?1 1#:?#:5#",
          "2024-02-2#T0#:00:00.###Z",
          "2024-03-1# 10:00:00-0#:30",
          "word#",
          "é#",
          "true",
          "\"1#,#\"",
          "1#/0#/2024");

  private static final List<String> SURPRISES =
      List.of(
          "",
          "\"\"",
          "NA",
          "\"NA\"",
          " 12 ",
          "007",
          "1e3",
          "-0",
          "12345678901234567#",
          "1.",
          ".5",
          "text",
          "\"a\"\"b\"",
          "\"two\nlines\"",
          "2024-02-30",
          "2024-01-01",
          "2024-01-01 00:00:00",
          "2024-01-01 10:00:00.1234567",
          "\u00A0",
          "c0");

  @TempDir Path folder;

  private static String value(Random random, String pattern) {
    StringBuilder value = new StringBuilder();
    pattern
        .chars()
        .forEach(
            c ->
                value.append(
                    (char)
                        (c == '#'
                            ? '0' + random.nextInt(10)
                            : c == '?' ? '0' + random.nextInt(3) : c)));
    return value.toString();
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** The last field of each row is the word LAST. */
  private static String randomFile(Random random) {
    List<String> patterns = Stream.generate(() -> pick(random, COLUMNS)).limit(3).toList();
    String end = random.nextBoolean() ? "\n" : "\r\n";
    int odds = random.nextBoolean() ? 30 : 600;
    StringBuilder text = new StringBuilder("c0,c1,c2,last" + end);
    for (int row = 0; row < 300; row++) {
      for (String pattern : patterns) {
        text.append(value(random, random.nextInt(odds) == 0 ? pick(random, SURPRISES) : pattern))
            .append(',');
      }
      text.append("LAST").append(end).append(random.nextInt(odds) == 0 ? end : "");
    }
    return text.toString();
  }

  private String read(String text, String options, long pieceBytes) {
    Folders.write(folder.resolve("t.csv"), text);
    try {
      return SampleFiles.of(SampleFiles.files(folder, options, "t.csv"), "", pieceBytes).summary();
    } catch (TidemarkException e) {
      return e.getMessage();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ", null_string: NA",
        ", columns: {c0: 'decimal(6,2)', c1: varchar, c2: varchar, last: varchar}"
      })
  void plainRowsGiveTheTypesValuesAndErrorsOfOtherRows(String options) {
    Random random = new Random(1);
    for (int i = 0; i < 150; i++) {
      String text = randomFile(random);
      long pieceBytes = random.nextBoolean() ? 3000 : Long.MAX_VALUE;

      String inBlocks = read(text.replace("LAST", "\"x__y\""), options, pieceBytes);
      // A quote that must be unescaped keeps its row out of any block.
      String oneByOne = read(text.replace("LAST", "\"x\"\"y\""), options, pieceBytes);

      assertThat(text, inBlocks, is(oneByOne.replace("x\"y", "x__y")));
    }
  }

  @Test
  void theQuickParserOfTimesAgreesWithJavaTime() {
    Random random = new Random(1);
    IsoTimestampParser parser = new IsoTimestampParser();
    for (int i = 0; i < 20_000; i++) {
      String text =
          value(
              random,
              "####-0#-?#T?#:?#:#?"
                  + pick(random, List.of("", ".#", ".######"))
                  + pick(random, List.of("Z", "+0#", "-0#:##")));
      byte[] bytes = text.getBytes(UTF_8);
      Long expected;
      try {
        Instant instant = OffsetDateTime.parse(text).toInstant();
        expected = instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000;
      } catch (DateTimeException invalid) {
        expected = null;
      }

      assertThat(text, parser.scan(bytes, 0, bytes.length) ? parser.micros() : null, is(expected));
    }
  }
}
