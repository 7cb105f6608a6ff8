package dev.tidemark.connectors.files;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.testing.ConnectorContract;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.Folders;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextFilesTest {
  @TempDir Path folder;

  /** The column types, then the rows. */
  private List<String> read(String file, String text, String options) {
    Folders.write(folder.resolve(file), text.replace("\\n", "\n").replace("\\r", "\r"));
    try (Source source =
        new ConnectorUnderTest(folder, "connector: localfiles")
            .source(", path: '" + file + "'" + requireNonNullElse(options, ""))) {
      Schema columns = source.describe().columns();
      String types =
          columns.columns().stream()
              .map(column -> column.name() + " " + column.type())
              .collect(joining(", "));
      return Stream.concat(
              Stream.of(types),
              ConnectorUnderTest.read(source, new ScanRequest(columns, null)).stream())
          .toList();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '~',
      value = {
        "t.csv^\uFEFFa;b\\r\\n1;x\\r\\n\\r\\n^^a bigint, b varchar/1|x",
        "t.csv^a,b,c\\n"
            + "12E3,1e-3,1e-3\\n"
            + "45E1,0.5,0.12345678901234567^^a varchar, b double, c"
            + " decimal(18,17)/12E3|0.001|0.00100000000000000/45E1|0.5|0.12345678901234567",
        "t.json^{\"v\": \"13.2.2024\"}^^v varchar/13.2.2024",
        "t.csv^zip,n\\n01234,1.50\\n^^zip varchar, n decimal(18,2)/01234|1.50",
        "t.csv^a,b\\n\"\",\\n^^a varchar, b varchar/|NULL",
        "t.csv^d,n\\n01/02/2024,1\\n31/01/2024,2^^d date, n bigint/2024-02-01|1/2024-01-31|2",
        "t.csv^d,n\\n"
            + "01-02-2024,NA^, date_format: '%m-%d-%Y', null_string: 'NA'^d date, n"
            + " varchar/2024-01-02|NULL",
        "t.csv^B,A\\nx,1^, columns: {a: 'int', b: 'varchar'}^a integer, b varchar/1|x",
        "t.csv^1:'a:b'^, header: false, delimiter: ':', quote: \"'\"^column0 bigint, column1"
            + " varchar/1|a:b",
        "t.json^[{\"n\": 1234567890123456789012345, \"o\": {\"x\": 0.10}}, {}]^^n decimal(38,0), o"
            + " json/1234567890123456789012345|{\"x\":0.10}/NULL|NULL"
      })
  void aFileIsReadWithoutChangingAValue(String file, String text, String options, String expected) {
    assertThat(String.join("/", read(file, text, options)), is(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '~',
      value = {
        "t.csv^a,b\\n1,2\\n3^^1 field where 2 are expected, and ends before column 'b' (t.csv:3)",
        "t.csv^a,b\\n1,\"open\\n2,3^^never closed (t.csv:2)",
        "t.csv^a,b\\n"
            + "1,2\\n"
            + "x,3^, columns: {a: 'int'}^column 'a' holds 'x', which does not fit integer"
            + " (t.csv:3)",
        "t.csv^a,b\\n1,2^, columns: {c: 'int'}^t.csv has no column 'c'",
        "t.csv^d,n\\n01/02/2024,1^, columns: {d: 'date'}^set 'date_format'",
        "t.json^{\"a\": 1}\\n{\"a\": ^^malformed JSON",
        "t.parquet^not Parquet^^cannot read the file"
      })
  void aBadFileIsNamedWithItsLine(String file, String text, String options, String message) {
    assertThat(
        assertThrows(TidemarkException.class, () -> read(file, text, options)).getMessage(),
        containsString(message));
  }

  @Test
  void formulasAreEscapedOnlyWhenAsked() {
    SinkLoad load = ConnectorUnderTest.load(1, 0, ConnectorContract.PAIRS, null, false);
    try (Sink sink =
        new ConnectorUnderTest(folder, "connector: localfiles")
            .sink(", format: 'csv', escape_formulas: true")) {
      sink.publish(
          load,
          List.of(
              ConnectorUnderTest.stage(sink, load, 0, SampleBatches.of(load.staged(), "-1|=A1"))),
          "{}");
    }

    assertThat(Folders.read(Folders.files(folder, ".csv").get(0)), is("c0,c1\n-1,'=A1\n"));
  }
}
