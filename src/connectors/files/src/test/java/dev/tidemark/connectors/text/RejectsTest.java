package dev.tidemark.connectors.text;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RejectsTest {
  private static final String OPTIONS = ", on_bad_row: 'reject', columns: {l: 'int[]', n: 'int'}";
  private static final String CSV =
      "l,n\r\n[1],1\r\n[2],\"t\nwo\"\r\n\"[3,x]\",3\r\n[4]\r\n\"[5]\"x,5\r\n,x\r\n[6],6\r\n";

  @TempDir Path folder;

  private SampleFiles read(String name, String text, String options) {
    Folders.write(folder.resolve(name), text);
    return SampleFiles.of(folder, OPTIONS + options, name);
  }

  /** The line, column and text of each saved row. */
  private List<String> saved(String under) throws IOException {
    List<String> rows = new ArrayList<>();
    for (Path file : Folders.files(folder.resolve(under), "")) {
      for (String line : Files.readAllLines(file)) {
        JsonNode row = TextDialect.JSON.readTree(line);
        rows.add(
            row.get("line") + " " + row.get("column").asText() + " " + row.get("row").asText());
      }
    }
    return rows;
  }

  @Test
  void eachBadRowIsSavedAndCountedAndTheOthersAreLoaded() throws IOException {
    SampleFiles read = read("t.csv", CSV, "");

    assertThat(read.summary(), is("l integer[], n integer / [1]|1 / [6]|6 / TM517"));
    assertThat(
        read.warnings().get(0).message(),
        startsWith("c.t: set 5 bad rows aside in .tidemark/rejects/c.t (t.csv:3)"));
    assertThat(
        saved(".tidemark/rejects"),
        contains("3 n [2],\"t\nwo\"", "5 l \"[3,x]\",3", "6 n [4]", "7 l \"[5]\"x,5", "8 n ,x"));
    assertThat(
        Folders.read(Folders.files(folder, ".rejects").get(0)),
        startsWith(
            "{\"file\":\"t.csv\",\"line\":3,\"column\":\"n\",\"reason\":\"column 'n' holds 't\\n"
                + "wo', which does not fit integer\""));
  }

  @Test
  void readingAgainSavesNothingTwiceWhicheverColumnsAreRead() throws IOException {
    SampleFiles whole = read("t.csv", CSV, ", reject_path: 'bad'");
    TextFile file = SampleFiles.files(folder, OPTIONS + ", reject_path: 'bad'", "t.csv").get(0);
    String dialect = whole.inferred().files().get(0).dialect();
    List<String> rows = new ArrayList<>();
    try (TextReader reader =
        new TextReader(
            file, dialect, TextFileRange.WHOLE, Schema.of(whole.inferred().columns().get(1)))) {
      reader.forEach(batch -> rows.addAll(SampleFiles.text(batch)));
    }

    assertThat(rows, contains("1", "6"));
    assertThat(saved("bad"), hasSize(5));
  }

  @Test
  void aNewVersionOfAFileLeavesTheOldOnesBadRows() throws IOException {
    read("t.csv", "l,n\n[1],x", "");
    read("t.csv", "l,n\n[1],y", "");

    assertThat(saved(".tidemark/rejects"), containsInAnyOrder("2 n [1],x", "2 n [1],y"));
  }

  @Test
  void aMalformedLineOfJsonSpoilsNoOther() throws IOException {
    SampleFiles read = read("t.json", "{\"l\": [1]}\n{\"n\": 2\n7\n{\"n\": \"x\"}\n{\"n\": 5}", "");

    assertThat(read.rows(), contains("[1]|NULL", "NULL|5"));
    assertThat(
        saved(".tidemark/rejects"), contains("2 n {\"n\": 2", "3 null 7", "4 n {\"n\": \"x\"}"));
  }

  @Test
  void anObjectOfAnArrayIsSetAsideToo() throws IOException {
    assertThat(
        read("t.json", "[{\"l\": [1], \"n\": \"x\"},\n{\"n\": 5}]", "").rows(), contains("NULL|5"));
    assertThat(saved(".tidemark/rejects"), contains("1 n {\"l\":[1],\"n\":\"x\"}"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "l,n\n[1],x\n[2],\"2\n[3],3\n",
        "l,n\n[1],\"1\n[2],2\n[3],\"3\"\n",
        "[{\"n\": 1}, {\"n\" 2}, {}]"
      })
  void damageThatHidesOtherRowsStillFails(String text) {
    String name = text.startsWith("[") ? "t.json" : "t.csv";

    assertThat(
        assertThrows(TidemarkException.class, () -> read(name, text, "")).problem().code(),
        is(ErrorCode.BAD_ROW));
  }

  @Test
  void rowsThatCannotBeSavedFailTheRead() {
    Folders.write(folder.resolve("bad"), "in the way");

    assertThat(
        assertThrows(TidemarkException.class, () -> read("t.csv", CSV, ", reject_path: 'bad'"))
            .getMessage(),
        containsString("cannot save the bad rows of t.csv in bad"));
  }
}
