package dev.tidemark.direct;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.notNullValue;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.tidemark.project.Extensions;
import dev.tidemark.project.ProjectFolder;
import dev.tidemark.project.ProjectLoader;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Project files as editors save them, at and past their limits, and as noise. */
class ProjectFilesTest extends ProjectTest {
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
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void aPasswordFileMayHaveAByteOrderMarkAndCrLf(String charset) throws IOException {
    write("keys/new.txt", "");
    Files.write(folder.resolve("keys/new.txt"), "\uFEFFpäss \r\n".getBytes(charset));
    write(
        "connections.yml",
        "db: {connector: postgres, host: 127.0.0.1, database: d, password_file: keys\\new.txt}");
    assertThat(
        ProjectLoader.loadConnection(folder, "db", Extensions.bundled()).password().reveal(),
        is("päss "));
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
  void aChainOfRefsHasALimitAndABrokenOneIsWalkedOnce() {
    for (int i = 0; i < 101; i++) {
      write(
          "pipelines/r" + i + ".sql",
          i < 2
              ? "FROM {{ ref('p') }}"
              : "FROM {{ ref('r" + (i - 1) + "') }}, {{ ref('r" + (i - 2) + "') }}");
    }
    assertThat(load().toString(), containsString("limit of 100 pipelines"));
    write(SQL, "{{ broken");
    assertThat(load().toString(), containsString("TM107"));
  }

  @Test
  void aValuePastTheLimitNamesItsColumn() {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql().execute("CREATE VIEW t AS SELECT repeat('x', (64 << 20) + 1) AS huge");
    write("connections.yml", "db: {connector: sqlite, path: out.db}\nsrc: {" + db.settings() + "}");
    write(SQL, SINK + "FROM {{ source('src', 't') }}");
    tidemark("run").fails(1, "huge", "limit of 64 MiB");
  }

  @Test
  void anEscapeInAProjectFileIsShownAndNotSentToTheTerminal() {
    write("project.yml", "\"\\e[2J<b>\": 1");
    write(SQL, "FROM {{ source('\u001B]0;x\u0007', 't') }}");
    assertThat(
        tidemark("validate").fails(2, "'\\u001b[2J<b>'", "\\u001b]0;x").err(),
        not(containsString("\u001B")));
  }

  @Test
  void anyPipelineGivesAResultOrErrorsWithPlaces() {
    List<String> pieces =
        List.of(
            ("{{ }} {% ( ) [ ] { } , : = ' \" \\ -- /* */ $$ ${ \n"
                 + " \t ; 🙂 \uE000 -1.5 true source sink ref var env watermark run_id if 'db' 'p'"
                 + " 'city' '' '.' keys sync columns retry query INSERT")
                .split(" "));
    List<String> valid =
        List.of(
            ("/*a*/ INSERT INTO [ {{ sink ( 'db' , 'a' , strategy : 'merge' , keys : [ 'n' ] ) }} ,"
                 + " {{ sink ( 'db' , 'b' , retry : { max_attempts : 2 } ) }} ] SELECT {{ run_id }}"
                 + " , {{ var ( 'city' ) }} FROM {{ source ( 'db' , 't' , columns : { n : 'int' } ,"
                 + " sync : { mode : 'incremental' , cursor : 'n' } ) }} WHERE n > {{ watermark ("
                 + " 'db' , 't' ) }}")
                .split(" "));
    Random random = new Random(5);
    int accepted = 0;
    for (int round = 0; round < 4000; round++) {
      List<String> words = new ArrayList<>(valid);
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(words.size());
        words.subList(at, Math.min(words.size(), at + random.nextInt(4))).clear();
        words.add(at, pieces.get(random.nextInt(pieces.size())));
      }
      String text = String.join(round % 4 == 0 ? "" : " ", words);
      write(SQL, text);
      List<Problem> problems = assertDoesNotThrow(this::load, text);
      problems.forEach(problem -> assertThat(text + problem, problem.place(), notNullValue()));
      accepted += problems.isEmpty() ? 1 : 0;
    }
    assertThat(accepted, greaterThan(100));
  }

  /** Each would take minutes if its cost grew with the square of its length. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "|/*",
        "|/**/",
        "|--\n",
        "|$a",
        "'|{{ ",
        "'{{| ",
        "|{{run_id}}",
        "|{{ var('x#') }}",
        "{{ f(|k#: 1,",
        "{{ f(|a",
        "INSERT INTO [|{{ sink('db','t#') }},",
        "|{{ source('db','t',k#:1) }}"
      })
  void aMegabyteOfOneThingIsReadInOnePass(String shape) {
    String[] parts = shape.split("\\|");
    StringBuilder text = new StringBuilder(parts[0]);
    for (int i = 0; text.length() < 1_000_000; i++) {
      text.append(parts[1].replace("#", Integer.toString(i)));
    }
    write(SQL, text.toString());
    assertThat(load().size(), lessThanOrEqualTo(51));
  }

  private List<Problem> load() {
    try {
      ProjectLoader.load(new ProjectFolder(folder), Map.of());
      return List.of();
    } catch (TidemarkException e) {
      return e.problems();
    }
  }
}
