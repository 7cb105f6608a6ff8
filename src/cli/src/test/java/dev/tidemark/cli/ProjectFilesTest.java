package dev.tidemark.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.not;

import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import dev.tidemark.testing.cli.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Project files as editors save them, and at and past their limits. */
class ProjectFilesTest extends ProjectFixture {
  private static final String SQL = "pipelines/p.sql";
  private static final String SINK = "INSERT INTO {{ sink('db', 'out', strategy: 'replace') }}\n";
  private static final Map<String, String> FILES =
      Map.of(
          "project.yml",
          "# Größen\nvars:\n  city: Zürich\n",
          "connections.yml",
          "db:\n  connector: sqlite\n  path: data\\new\\sizes.db\n",
          SQL,
          "-- é\n"
              + SINK
              + "SELECT n, '{{ var('city') }}\n€' AS city FROM {{ source('db', 'maße') }}\n");

  @BeforeEach
  void writeProject() {
    FILES.forEach(this::write);
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8,true",
    "UTF-16LE,true",
    "UTF-16BE,true",
    "UTF-16LE,false",
    "UTF-16BE,false",
    "windows-1252,false"
  })
  void aProjectSavedOnWindowsGivesTheSameRows(String charset, boolean mark) throws IOException {
    for (Map.Entry<String, String> file : FILES.entrySet()) {
      Files.write(
          folder.resolve(file.getKey()),
          ((mark ? "\uFEFF" : "") + file.getValue().replace("\n", "\r\n")).getBytes(charset));
    }
    Sql db = Sql.sqlite(Files.createDirectories(folder.resolve("data/new")).resolve("sizes.db"));
    db.execute("CREATE TABLE maße (n int)", "INSERT INTO maße VALUES (1)");
    Result result = run();
    assertThat(db.rows("SELECT * FROM out"), contains("1|Zürich\n€"));
    if (charset.equals("windows-1252")) {
      result.warns("TM519", "Windows-1252 (project.yml)", "(" + SQL + ")");
    } else {
      result.quietly();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "\"data\\new.db\"|holds a control character",
        "\"data\\sizes.db\"|single quotes",
        "'C:\\data\\a.db'|on a Windows drive",
        "\\\\host\\a.db|on a Windows drive or share"
      })
  void aWindowsPathThatCannotWorkIsExplained(String path, String message) {
    write("connections.yml", "db:\n  connector: sqlite\n  path: " + path);
    tidemark("validate").fails(2, message, "connections.yml:3");
  }

  @Test
  void aFileThatNotepadRenamedOrThatIsNotTextIsNamed() throws IOException {
    Files.write(folder.resolve(SQL), "\uFEFFSELECT 1".getBytes("UTF-32LE"));
    tidemark("validate").fails(2, "not text in UTF-8", SQL);
    Files.move(folder.resolve("project.yml"), folder.resolve("project.yml.txt"));
    tidemark("validate").fails(2, "rename it to project.yml");
  }

  static Stream<Arguments> pastALimit() {
    return Stream.of(
        Arguments.of("1 MiB", "SELECT 1" + " ".repeat(1 << 20)),
        Arguments.of("4 MiB", "SELECT " + "{{ var('long') }}".repeat(50_000)),
        Arguments.of("16 levels", "FROM {{ source('db', 't', a: " + "[".repeat(500_000)),
        Arguments.of("levels", "SELECT " + "(".repeat(100_000) + "1" + ")".repeat(100_000)),
        Arguments.of("levels", "SELECT 1" + "+1".repeat(200_000)),
        Arguments.of("levels", "SELECT 1" + " UNION SELECT 1 EXCEPT SELECT 1".repeat(10_000)),
        Arguments.of("levels", "SELECT " + "abs(".repeat(600) + "1" + ")".repeat(600)),
        Arguments.of("levels", "FROM (".repeat(600) + "SELECT 1" + ")".repeat(600)));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("pastALimit")
  void sqlPastALimitIsRefusedByName(String limit, String sql) {
    write("project.yml", "vars: {long: " + "x".repeat(500_000) + "}");
    write(SQL, SINK + sql);
    tidemark("validate").fails(2, "limit of", limit, SQL);
  }

  @Test
  void sqlWithinTheLimitsRuns() throws IOException {
    Sql db = Sql.sqlite(Files.createDirectories(folder.resolve("data/new")).resolve("sizes.db"));
    db.execute("CREATE TABLE t (n int)", "INSERT INTO t VALUES (1)");
    write(
        SQL,
        SINK
            + "SELECT n"
            + " + 1".repeat(300)
            + " AS n FROM "
            + "(FROM ".repeat(50)
            + "{{ source('db', 't') }}"
            + ")".repeat(50));
    run();
    assertThat(db.rows("SELECT n FROM out"), contains("301"));
  }

  @Test
  void anEscapeInAProjectFileIsShownAndNotSentToTheTerminal() {
    write("project.yml", "\"\\e[2J<b>\": 1");
    write(SQL, "FROM {{ source('\u001B]0;x\u0007', 't') }}");
    assertThat(
        tidemark("validate").fails(2, "'\\u001b[2J<b>'", "\\u001b]0;x").err(),
        not(containsString("\u001B")));
  }
}
