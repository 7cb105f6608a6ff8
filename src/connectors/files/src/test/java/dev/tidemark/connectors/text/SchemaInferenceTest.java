package dev.tidemark.connectors.text;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.sameInstance;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeNames;
import dev.tidemark.testing.Folders;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaInferenceTest {
  @TempDir Path folder;

  private List<TextFile> files(String options, String... texts) {
    String[] names = new String[texts.length];
    for (int i = 0; i < texts.length; i++) {
      names[i] = i + (texts[i].startsWith("{") ? ".json" : ".csv");
      Folders.write(folder.resolve(names[i]), texts[i].replace('¶', '\n'));
    }
    return SampleFiles.files(folder, options, names);
  }

  /** Reads each text in a run of its own, and gives the last. */
  private SampleFiles increments(String... texts) {
    SampleFiles last = SampleFiles.of(files("", texts[0]), "", Long.MAX_VALUE);
    for (int i = 1; i < texts.length; i++) {
      last = SampleFiles.of(files("", texts[i]), last.inferred().state(), Long.MAX_VALUE);
    }
    return last;
  }

  @Test
  void eachFileHasItsOwnSpellingAndFilesThatAreAlikeShareOne() {
    SampleFiles read =
        SampleFiles.of(
            files("", "d,n¶1/13/2024,1.5", "N;D¶1.000,25;13.01.2024", "d,n¶1/2/2024,2"),
            "",
            Long.MAX_VALUE);

    assertThat(
        read.summary(),
        is("d date, n decimal(18,2) / 2024-01-13|1.50 / 2024-01-13|1000.25 / 2024-01-02|2.00"));
    assertThat(read.inferred().files().get(2), sameInstance(read.inferred().files().get(0)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      textBlock =
          """
            n¶1.50^n¶7^n decimal(18,2) / 7.00
            n¶1.50^n¶1.500^n decimal(18,2) / 1.50
            n¶1.50^n¶0.125^n decimal(19,3) / 0.125
            n¶1^n¶12.0^n bigint / 12
          n¶^n¶1^n bigint / 1
            n¶1^n¶0.5^n decimal(20,1) / 0.5
            n¶1e-3^n¶2^n double / 2.0
            n¶x^n¶01/02/2024^n varchar / 01/02/2024
            n¶2024-01-01^n¶2024-01-01 09:00^n timestamp / 2024-01-01 09:00:00
            n¶2024-01-01 09:00^n¶2024-01-02^n timestamp / 2024-01-02 00:00:00
            a,b¶1,true^c,B¶x,^a bigint, b boolean, c varchar / NULL|NULL|x
            d¶01/13/2024^d¶01/02/2024^d date / 2024-01-02
            k;n¶a;0,5^k;n¶b;1.234^k varchar, n decimal(18,1) / b|1234.0
          """)
  void anIncrementKeepsTheTypesAndSpellingsOfEarlierRuns(
      String first, String second, String expected) {
    assertThat(increments(first, second).summary(), is(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      textBlock =
          """
          n¶1^n¶1^n¶n/a^column 'n' holds 'n/a', which does not fit bigint (0.csv:2)
          n¶1^n¶1^n¶007^column 'n' holds '007'
          t¶2024-01-01 09:00Z^t¶¶^t¶2024-01-01 09:00^does not fit timestamptz
          d¶01/13/2024^d¶13/01/2024^d¶01/02/2024^set 'date_format'
          """)
  void anIncrementThatBreaksWithEarlierRunsIsRefused(
      String first, String second, String third, String message) {
    assertThat(
        assertThrows(TidemarkException.class, () -> increments(first, second, third)).getMessage(),
        containsString(message));
  }

  @Test
  void noFilesHaveTheColumnsThatAreRemembered() {
    InferredTextSchema first = increments("b,a¶1,x").inferred();
    ReadSpec read = files("", "a").get(0).read();

    assertThat(
        InferredTextSchema.of(read, List.of(), first.state(), 1).columns(), is(first.columns()));
    assertThat(
        assertThrows(
                TidemarkException.class,
                () ->
                    InferredTextSchema.of(read, List.of(), first.state().replace(":1,", ":2,"), 1))
            .problem()
            .code(),
        is(ErrorCode.UNREADABLE_STATE));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      value = {"a¶1^1|2024-01-31", "a,day¶1,2020-02-02^1|2020-02-02", "{\"a\": 1}^1|2024-01-31"})
  void aConstantFillsAColumnThatTheFileLacks(String text, String row) {
    for (String options : List.of("", ", columns: {a: 'bigint', day: 'date'}")) {
      TextFile file = files(options, text).get(0);
      TextFile given =
          new TextFile(
              file.store(), file.stored(), file.format(), file.read(), Map.of("day", "2024-01-31"));

      assertThat(
          SampleFiles.of(List.of(given), "", Long.MAX_VALUE).summary(),
          is("a bigint, day date / " + row));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "windows-1252"})
  void piecesHoldEachRowOnceWhereverTheCutsFall(Charset charset) throws IOException {
    Random random = new Random(5);
    List<String> parts = List.of("\"", "\n", "\r\n", "\r", ";", "é", "x", "7;y\n", "z".repeat(300));
    StringBuilder text = new StringBuilder("Title\nid;v\n");
    List<String> rows = new ArrayList<>();
    for (int id = 0; id < 3000; id++) {
      String value =
          random
              .ints(random.nextInt(6), 0, parts.size())
              .mapToObj(parts::get)
              .collect(Collectors.joining());
      text.append(id)
          .append(";\"")
          .append(value.replace("\"", "\"\""))
          .append('"')
          .append(parts.get(1 + random.nextInt(3)));
      rows.add(id + "|" + value);
    }
    long lines = text.toString().lines().count();
    Files.writeString(folder.resolve("t.csv"), text + "Total;1\n", charset);

    for (long pieceBytes : List.of(700L, 70_001L)) {
      SampleFiles read =
          SampleFiles.of(SampleFiles.files(folder, ", skip_footer: 1", "t.csv"), "", pieceBytes);

      assertThat(read.inferred().files().get(0).pieces().size(), greaterThan(3));
      assertThat(read.rows(), is(rows));
      assertThat(
          read.warnings().get(read.warnings().size() - 1).place(),
          is(new FileLine("t.csv", lines + 1)));
    }
  }

  @Test
  void aFileThatIsSurveyedInStretchesComesOutAsItDoesWhole() throws IOException {
    List<List<String>> kinds =
        List.of(
            List.of("1", "-20", "3.25", "1,5", "007", "1.234", "1e3", "12 345", "x"),
            List.of(
                "2024-01-02",
                "",
                "03/04/2024",
                "13/04/2024",
                "04/13/2024",
                "2024-01-02 03:04:05",
                "05.06.2024"),
            List.of("true", "FALSE", "maybe", "\u00e9"),
            List.of("a", "\"b\nc\"", "\"\n1;2;3;4\n5;6;7;8\n\"", "\"open", "too;many"));
    Random random = new Random(7);
    for (int round = 0; round < 300; round++) {
      StringBuilder text = new StringBuilder("n;d;b;t\n");
      for (int row = 0; row < 60; row++) {
        int rarity = row < 5 ? 1000 : 40;
        text.append(
                kinds.stream()
                    .map(
                        kind ->
                            kind.get(random.nextInt(random.nextInt(rarity) == 0 ? kind.size() : 2)))
                    .collect(Collectors.joining(";")))
            .append(round % 3 == 0 ? "\r\n" : "\n");
      }
      Files.writeString(
          folder.resolve("t.csv"),
          text,
          Charset.forName(round % 5 == 0 ? "windows-1252" : "UTF-8"));
      List<TextFile> files = SampleFiles.files(folder, ", delimiter: ';'", "t.csv");
      assertThat(
          text.toString(),
          outcome(files, 30 + random.nextInt(300)),
          is(outcome(files, Long.MAX_VALUE)));
    }
  }

  private static String outcome(List<TextFile> files, long pieceBytes) {
    try {
      SampleFiles read = SampleFiles.of(files, "", pieceBytes);
      return read.summary() + read.inferred().warnings() + read.inferred().state();
    } catch (TidemarkException e) {
      return e.getMessage();
    }
  }

  @Test
  void aKeyThatOnlyALaterStretchHasIsAColumn() {
    String text = "{\"a\": 1}¶".repeat(9) + "{\"b\": true, \"A\": 0.5}";
    assertThat(
        SampleFiles.of(files("", text), "", 20).summary(),
        is(SampleFiles.of(files("", text), "", Long.MAX_VALUE).summary()));
  }

  @Test
  void aPieceOfJsonLinesKnowsItsLineNumbers() {
    String text = "{\"a\": 1}¶".repeat(50);

    assertThat(
        SampleFiles.of(files("", text), "", 20).inferred().files().get(0).pieces(), hasSize(22));
    assertThat(SampleFiles.of(files("", text), "", 20).rows(), hasSize(50));
    assertThat(
        assertThrows(
                TidemarkException.class,
                () -> SampleFiles.of(files(", columns: {a: 'int'}", text + "{\"a\": 0.5}"), "", 20))
            .getMessage(),
        containsString("(0.json:51)"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      value = {"a,b^NULL|NULL/a|b/b|a/Total|1", "a^x;y/NULL/\uFEFFz/1;2/3;4"})
  void whatASinkWroteIsReadBackWhateverItLooksLike(String header, String written)
      throws IOException {
    Schema schema =
        new Schema(
            Stream.of(header.split(",")).map(name -> Column.of(name, DataType.TEXT)).toList());
    List<String> rows = List.of(written.split("/"));
    Batch batch = new Batch(schema);
    for (String row : rows) {
      String[] values = row.split("\\|", -1);
      for (int i = 0; i < values.length; i++) {
        if (values[i].equals("NULL")) {
          batch.vector(i).addNull();
        } else {
          batch.vector(i).addString(values[i]);
        }
      }
    }
    String name = "t-" + RunIdentity.start(Clock.systemUTC()).id() + "-1-0000.csv";
    try (OutputStream out = Files.newOutputStream(folder.resolve(name))) {
      TextEncoder encoder =
          new TextEncoder(schema, "csv", files("", "a").get(0).options(), false, out);
      encoder.write(batch);
      encoder.finish();
    }

    assertThat(SampleFiles.of(folder, "", name).rows(), is(rows));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "smallint",
        "int",
        "bigint",
        "double",
        "decimal(9,3)",
        "decimal(18,18)",
        "decimal",
        "date",
        "timestamp",
        "timestamptz"
      })
  void theShortWayToAValueAgreesWithTheGeneralOne(String typeName) {
    DataType type = TypeNames.parse(typeName).orElseThrow();
    Random random = new Random(7);
    Batch expected = new Batch(Schema.of(Column.of("v", type)));
    StringBuilder text = new StringBuilder("v\n");
    int bad = 0;
    for (int i = 0; i < 2000; i++) {
      String value = ColumnProfile.isDateTime(type) ? moment(random) : number(random);
      text.append(value).append('\n');
      try {
        ValueParser.add(expected.vector(0), value);
      } catch (ValueException unfit) {
        bad++;
      }
    }

    SampleFiles read =
        SampleFiles.of(
            files(", on_bad_row: 'reject', columns: {v: '" + typeName + "'}", text.toString()),
            "",
            Long.MAX_VALUE);

    assertThat(bad, lessThan(1950));
    assertThat(read.rows(), is(SampleFiles.text(expected)));
  }

  private static String number(Random random) {
    BigDecimal value =
        BigDecimal.valueOf(
            random.nextLong() >> random.nextInt(64), random.nextBoolean() ? 0 : random.nextInt(21));
    return random.nextInt(10) == 0 ? value.toString() : value.toPlainString();
  }

  private static String moment(Random random) {
    String date =
        String.format(
            Locale.ROOT,
            "%04d-%02d-%02d",
            random.nextInt(10_000),
            random.nextInt(14),
            random.nextInt(33));
    String time = String.format(Locale.ROOT, "%02d:%02d", random.nextInt(25), random.nextInt(61));
    List<String> seconds =
        List.of("", ":59", ":60", ":01.5", ":02.123456", ":03.1234567", ":04.123456000");
    List<String> zones = List.of("", "", "", "Z", " UTC", "+05:45", "-0330", "+19");
    return random.nextInt(4) == 0
        ? date
        : date
            + (random.nextBoolean() ? "T" : " ")
            + time
            + seconds.get(random.nextInt(seconds.size()))
            + zones.get(random.nextInt(zones.size()));
  }
}
