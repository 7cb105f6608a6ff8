package dev.tidemark.project;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.hamcrest.Matchers.notNullValue;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.testing.Folders;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The loader gives a result or errors for any pipeline file, and takes little time for it. */
class NoisyPipelineTest {
  private static final String SQL = "pipelines/p.sql";

  private static final Set<ErrorCode> FOUND_AFTER_RENDERING =
      Set.of(
          ErrorCode.MALFORMED_SQL,
          ErrorCode.BAD_WATERMARK,
          ErrorCode.CONFLICT,
          ErrorCode.ILLEGAL_PAIR);

  @TempDir Path folder;

  @BeforeEach
  void writeProject() {
    write("project.yml", "vars: {city: Zürich}");
    write("connections.yml", "db: {connector: sqlite, path: sizes.db}");
    write(
        SQL,
        "INSERT INTO {{ sink('db', 'out', strategy: 'replace') }} FROM {{ source('db', 't') }}");
  }

  private void write(String file, String text) {
    Folders.write(folder.resolve(file), text);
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
    int rendered = 0;
    for (int round = 0; round < 1000; round++) {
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
      rendered +=
          problems.stream().map(Problem::code).allMatch(FOUND_AFTER_RENDERING::contains) ? 1 : 0;
    }
    assertThat(rendered, greaterThan(25));
  }

  /**
   * Each would take minutes if its cost grew with the square of its length. The block comments have
   * a space between them, because DuckDB's own parser takes that long for those that have none.
   */
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  @ParameterizedTest
  @ValueSource(
      strings = {
        "|/* ",
        "|/**/ ",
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
