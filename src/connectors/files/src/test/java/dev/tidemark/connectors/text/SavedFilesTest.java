package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.testing.Folders;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as people save them. In the tables, ¶ is a line feed and ¬ a carriage return. */
class SavedFilesTest {
  private static final String CLEAN = "id,name\n1,Zoë €\n2,\"a\nb\"\n";
  private static final String CLEAN_READ = "id bigint, name varchar / 1|Zoë € / 2|a\nb";

  @TempDir Path folder;

  private SampleFiles read(String text, String options) {
    String name = text.startsWith("{") || text.startsWith("[") ? "t.json" : "t.csv";
    Folders.write(folder.resolve(name), text.replace('¶', '\n').replace('¬', '\r'));
    return SampleFiles.of(folder, requireNonNullElse(options, ""), name);
  }

  private SampleFiles read(byte[] bytes, String name, String options) throws IOException {
    Files.write(folder.resolve(name), bytes);
    return SampleFiles.of(folder, options, name);
  }

  private static String failure(Executable read) {
    return assertThrows(TidemarkException.class, read).problem().toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '~',
      textBlock =
          """
          a,b¬¶1,x¬¶2,y^^
          a,b¬1,x¬2,y¬^^
          a;b¶1;x¶2;y^^
          a\tb¶1\tx¶2\ty^^
          sep=;¶a;b¶1;x¶2;y^^
          a§b¶1§x¶2§y^, delimiter: '§'^
          "a","b"¶"1","x"¶"2","y"^^
          a , b ¶ 1, "x"¶ 2, y^^
          a,b,¶1,x,¶2,y,^^
          a,b¶1,x,¶2,y,^^
          a,b,¶1,x¶2,y^^
          B,A¶x,1¶y,2^, columns: {a: 'bigint', b: 'varchar'}^
          a,b¶¶1,x¶  ¶,¶2,y¶,,,^^ / TM520
          a,b¶1,x¶\uFEFF"A","B"¶2,y^^ / TM520
          Sales¶a,b¶1,x¶2,y^^ / TM520
          Sales,¶,¶a,b¶1,x¶2,y^^ / TM520
          Sales, by day¶a;b¶1;x¶2;y^^ / TM520
          From,2024,on¶¶a,b¶1,x¶2,y^^ / TM520
          Sales¶a,b¶1,x¶2,y^, columns: {a: 'bigint', b: 'varchar'}^ / TM520
          "Sales¶of,2024¶a,b¶1,x¶2,y^, skip_rows: 2^
          a,b¶1,x¶2,y¶Total,3¶¶By hand¶^, skip_footer: 2^ / TM520
          """)
  void anotherFormOfATableGivesTheSameRows(String text, String options, String warned) {
    assertThat(
        read(text, options).summary(),
        is("a bigint, b varchar / 1|x / 2|y" + (warned == null ? "" : " " + warned)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '~',
      textBlock =
          """
            k;n¶a;1.234,5¶b;−0,25^^n decimal(18,2) / a|1234.50 / b|-0.25
            k;n¶a;1\u00A0234,5¶b;7^^n decimal(18,1) / a|1234.5 / b|7.0
            k;n¶a;1'234.5^^n decimal(18,1) / a|1234.5
            k,n¶a,"1,234.5"¶b,"2,000"^^n decimal(18,1) / a|1234.5 / b|2000.0
            k,n¶a,1.234^^n decimal(18,3) / a|1.234
            k\tn¶a\t1.234^^n decimal(18,3) / a|1.234
            k;n;m¶a;1.234;0,5^^n bigint, m decimal(18,1) / a|1234|0.5
            k;n;m¶a;1.234;0.5^^n decimal(18,3), m decimal(18,1) / a|1.234|0.5
            k;n¶a;1.234^, decimal_separator: ','^n bigint / a|1234
            k;n¶a;1,234^, decimal_separator: ','^n decimal(18,3) / a|1.234
            k,n¶a,"1,5"^, columns: {k: 'varchar', n: 'double'}^n double / a|1.5
            k,n¶a,"1,5"^^n varchar / a|1,5 / TM524
            k,n¶a,555 123 456^^n varchar / a|555 123 456 / TM524
            k;n¶a;1.234¶b;x^^n varchar / a|1.234 / b|x
            k,n¶a,1¶b,2¶c,3¶d,n/a^^n varchar / a|1 / b|2 / c|3 / d|n/a / TM524
            k,n¶a,1¶b,2¶c,3¶d,007^^n varchar / a|1 / b|2 / c|3 / d|007
            k,n¶a,9223372036854775808^^n decimal(38,0) / a|9223372036854775808
            k,d¶a,31 Jan 2024¶b,"Sept. 5, 2024"¶c,1-FEBRUARY-2024^^d date / a|2024-01-31 / b|2024-09-05 / c|2024-02-01
            k,d¶a,01.02.2024¶b,2024/3/4^^d date / a|2024-02-01 / b|2024-03-04
            k,d¶a,1/2/2024 12:05 AM¶b,1/13/2024 1:00:09 pm^^d timestamp / a|2024-01-02 00:05:00 / b|2024-01-13 13:00:09
            k,d,e¶a,01/02/2024,13/02/2024^^d date, e date / a|2024-02-01|2024-02-13
            k,d¶a,03/03/2024^^d date / a|2024-03-03
            k,d¶a,01/02/2024 9:05^, date_format: 'MM/dd/yyyy'^d timestamp / a|2024-01-02 09:05:00
            k,d¶a,31-Jan-24^, date_format: 'dd-MMM-yy'^d date / a|2024-01-31
            k,d¶a,13/01/2024¶b,01/13/2024^^d varchar / a|13/01/2024 / b|01/13/2024 / TM524
          k,d¶a,1/31/24^^d varchar / a|1/31/24 / TM524
          k,d¶a,1.2.10^^d varchar / a|1.2.10
          {"k": "a", "d": "31 Jan 2024"}^^d varchar / a|31 Jan 2024 / TM524
            k,t¶a,9:05^, columns: {k: 'varchar', t: 'time'}^t time / a|09:05:00
            k,n¶a,1¶,^, skip_blank_rows: false^n bigint / a|1 / NULL|NULL
            k,n¶a,1¶Total,1^, skip_footer: 0^n bigint / a|1 / Total|1
            k,n¶Total,1¶a,1^^n bigint / Total|1 / a|1
          k,n¶¶a,x,¶b,y,^^n varchar / a|x / b|y / TM520
            {"k": "a", "d": "31 Jan 2024"}^, columns: {k: 'varchar', d: 'date'}^d date / a|2024-01-31
            {"k": "a", "n": 1.234}¬¶¶{"K": "b"}{"n": 2}^^n decimal(18,3) / a|1.234 / b|NULL / NULL|2.000
            {¶"k": "a",¶"n": 1}¶{"n": 2}^^n bigint / a|1 / NULL|2
          """)
  void aValueIsReadAsItsWriterMeantIt(String text, String options, String expected) {
    assertThat(read(text, options).summary(), is("k varchar, " + expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '~',
      textBlock =
          """
          k;n¶a;1¶b;1.234^^column 'n' holds '1.234', which could have decimals or thousands (t.csv:3). Fix: set 'decimal_separator'
          k,n¶a,"1,234"^^'decimal_separator'
          k\tn\tm¶a\t1.234\t1,2^^'decimal_separator'
          k;n¶a;1,5¶b;1.5¶c;1.234^, columns: {n: 'double'}^'decimal_separator'
          k;n¶a;1.5^, columns: {n: 'double'}, decimal_separator: ','^column 'n' holds '1.5', which does not fit double (t.csv:2)
          k,d¶a,01/02/2024^^column 'd' holds '01/02/2024', which could have the day or the month first (t.csv:2). Fix: set 'date_format'
          k,d,e,f¶a,01/02/2024,13/01/2024,01/13/2024^^'date_format'
          k,d¶a,01/13/2024^, columns: {d: 'date'}, date_format: 'dd/MM/yyyy'^column 'd' holds '01/13/2024', which does not fit date (t.csv:2)
          k,d¶a,45322^, columns: {d: 'date'}^column 'd' holds '45322'
          k,n¶a,1¶Total:,1¶,¶^^(t.csv:3). Fix: set 'skip_footer: 1'
          k,n¶a,1¶Printed today^^'skip_footer'
          Sales,,¶a,b,c¶x,y,z^^(t.csv:1). Fix: set 'skip_rows'
          name¶Doe, Jane¶Roe, Rick^^'skip_rows'
          1,5;2,5¶3,5;4,5^, header: false^set 'delimiter'
          a,b,c¶1,x,y¶2,Doe, Jane,^^4 fields where 3 are expected, and goes on past column 'c' (t.csv:3)
          a,b,c¶"1¬¶",x,y¬2,x^^ends before column 'c' (t.csv:4)
          a,b¶1,"x"y^^column 'b' has text after a closing quote (t.csv:2)
          a,b¶x,y¶b,a¶y,x^^another order (t.csv:3)
          {"a": 1}¶{"a": 2, "b": tru}^^malformed JSON at or after column 'b'
          [{"a": 1},¶{"a": "x"}]^, columns: {a: 'int'}^column 'a' holds 'x', which does not fit integer (t.json:2)
          {"a": 1, "A": 2}^^the key 'A' twice
          a¶1^, reject_path: 'bad'^applies only with 'on_bad_row: reject'
          """)
  void whatIsAmbiguousOrWrongIsNamedWithTheWayOn(String text, String options, String message) {
    assertThat(failure(() -> read(text, options)), containsString(message));
  }

  @Test
  void skippedLinesAreCountedByKind() {
    assertThat(
        read("Sales¶¶a,b¶1,x¶,¶¶a,b¶2,y", "").warnings().stream()
            .map(warning -> warning.what() + " " + warning.place())
            .toList(),
        contains(
            "c.t: passed over 2 lines above the header t.csv:1",
            "c.t: passed over 2 blank rows t.csv:5",
            "c.t: passed over 1 repeated header t.csv:7"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void unicodeIsReadWithOrWithoutAByteOrderMark(Charset charset) throws IOException {
    for (String mark : List.of("", "\uFEFF")) {
      assertThat(read((mark + CLEAN).getBytes(charset), "t.csv", "").summary(), is(CLEAN_READ));
      for (String json : List.of("{\"a\": \"ë😀\"}\n", "[{\"a\": \"ë😀\"}]")) {
        assertThat(read((mark + json).getBytes(charset), "t.json", "").rows(), contains("ë😀"));
      }
    }
  }

  @Test
  void textThatIsNotUtf8IsWindows1252WithAWarning() throws IOException {
    Charset windows = Charset.forName("windows-1252");

    assertThat(read(CLEAN.getBytes(windows), "t.csv", "").summary(), is(CLEAN_READ + " / TM519"));
    assertThat(
        read(CLEAN.getBytes(windows), "t.csv", ", encoding: 'cp1252'").summary(), is(CLEAN_READ));
    assertThat(
        read("é;b\n1;2".getBytes(windows), "t.csv", "").summary(),
        is("é bigint, b bigint / 1|2 / TM519"));
    for (String json : List.of("{\"a\": \"€\"}", "[{\"a\": \"€\"}]")) {
      assertThat(read(json.getBytes(windows), "t.json", "").summary(), is("a varchar / € / TM519"));
    }
  }

  @Test
  void aGivenEncodingIsUsedUnlessTheFileHasAMark() throws IOException {
    String option = ", encoding: 'Shift_JIS'";

    assertThat(read("a|b\nポ|表".getBytes("Shift_JIS"), "t.csv", option).rows(), contains("ポ|表"));
    assertThat(read(("\uFEFF" + CLEAN).getBytes(UTF_8), "t.csv", option).summary(), is(CLEAN_READ));
  }

  @Test
  void oneDamagedByteDoesNotMakeUtf8AnotherEncoding() {
    byte[] bytes = "id,name\n1,x\n2,Zoë\n".getBytes(UTF_8);
    bytes[10] = (byte) 0xE9;

    assertThat(
        failure(() -> read(bytes, "t.csv", "")),
        containsString("column 'name' holds bytes that are not UTF-8 text (t.csv:2)"));
  }

  @Test
  void aWorkbookIsNotTakenForText() {
    assertThat(
        failure(() -> read("PK\3\4\24\0\0\0\10\0\0\0!\0".getBytes(UTF_8), "t.csv", "")),
        containsString("save a workbook as CSV"));
  }

  @Test
  void aValueTooLargeToSampleIsStillRead() {
    String large = "x;¶".repeat(2_000_000);

    assertThat(
        read("a,b¶1,\"" + large + "\"¶2,y", "").rows().stream().map(String::length).toList(),
        contains(large.length() + 2, 3));
  }

  @Test
  void theColumnsAreLimited() {
    IntFunction<String> header =
        count -> IntStream.range(0, count).mapToObj(i -> "c" + i).collect(Collectors.joining(","));
    String keys =
        IntStream.rangeClosed(0, 10_000)
            .mapToObj(i -> "{\"k" + i + "\": 1}¶")
            .collect(Collectors.joining());

    assertThat(read(header.apply(10_000), "").inferred().columns().size(), is(10_000));
    assertThat(
        failure(() -> read(header.apply(10_001), "")), containsString("limit of 10,000 (t.csv:1)"));
    assertThat(failure(() -> read(keys, "")), containsString("limit of 10,000 (t.json:10001)"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '~',
      value = {"t.csv.gz^a,b¶1,\"", "t.json.gz^{}¶{\"b\": \""})
  void theSizeOfARowIsLimited(String name, String start) throws IOException {
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve(name)))) {
      out.write(start.replace('¶', '\n').getBytes(UTF_8));
      byte[] mebibyte = "x".repeat(1 << 20).getBytes(UTF_8);
      for (int i = 0; i <= 64; i++) {
        out.write(mebibyte);
      }
    }

    assertThat(
        failure(() -> SampleFiles.of(folder, "", name)),
        containsString("limit of 64 MiB (" + name + ":2)"));
  }
}
