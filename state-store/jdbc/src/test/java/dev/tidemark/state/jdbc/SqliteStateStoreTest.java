package dev.tidemark.state.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.testing.StateStoreContract;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqliteStateStoreTest extends StateStoreContract {
  @TempDir Path folder;

  @Override
  protected StateStore open() {
    return JdbcStateStore.sqlite(folder, "p");
  }

  @Test
  void readingCreatesNothing() {
    try (StateStore store = open()) {
      store.read("a");
      store.deleteNotes("a");
    }

    assertThat(folder.toFile().list().length, is(0));
  }

  @Test
  void theStateOfAnotherProjectIsNotTakenForNone() {
    try (StateStore store = open();
        StateStore renamed = JdbcStateStore.sqlite(folder, "q")) {
      store.compareAndSet(List.of(next(store.read("a"), 1)));

      assertThat(
          assertThrows(TidemarkException.class, () -> renamed.read("a")).getMessage(),
          containsString("set 'name: p'"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'{'",
        "'{}'",
        "'null'",
        "replace(record, 'integer 1', 'integer x')",
        "replace(record, '\"a\"', '\"b\"')"
      })
  void aDamagedRecordIsAnError(String damage) throws SQLException {
    try (StateStore store = open()) {
      store.compareAndSet(List.of(next(store.read("a"), 1)));
      try (Connection connection =
          DriverManager.getConnection("jdbc:sqlite:" + folder.resolve(".tidemark/state.db"))) {
        connection.createStatement().execute("UPDATE tidemark_state SET record = " + damage);
      }

      assertThat(
          assertThrows(TidemarkException.class, () -> store.read("a")).getMessage(),
          containsString("is damaged"));
    }
  }
}
