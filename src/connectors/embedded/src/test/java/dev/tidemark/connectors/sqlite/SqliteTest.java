package dev.tidemark.connectors.sqlite;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.TableContract;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqliteTest extends TableContract {
  @Override
  protected String connection() {
    return "connector: sqlite, path: t.db";
  }

  @Override
  protected Sql sql() {
    return Sql.sqlite(folder.resolve("t.db"));
  }

  @Test
  void textThatIsNotUtf8IsRefusedAndNotMended() {
    sql().execute("CREATE TABLE t (v text)", "INSERT INTO t VALUES (char(65533))");
    assertThat(contents(""), contains("\uFFFD"));
    sql().execute("INSERT INTO t VALUES (CAST(x'61e962' AS text))");

    assertThat(
        assertThrows(TidemarkException.class, () -> contents("")).getMessage(),
        containsString("column 'v' holds text that is not UTF-8"));
  }

  /** SQLite widens a float to a double, which is the same value in other digits. */
  @Override
  protected List<String> types() {
    return super.types().stream().filter(type -> !type.equals("float")).toList();
  }
}
