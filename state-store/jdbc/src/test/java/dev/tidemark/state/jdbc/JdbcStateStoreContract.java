package dev.tidemark.state.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.tidemark.spi.JdbcLink;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.RetrySettings;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.state.StateStore;
import dev.tidemark.testing.ServerStateStoreContract;
import dev.tidemark.testing.Sql;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a store in a database server's tables owes as well. */
abstract class JdbcStateStoreContract extends ServerStateStoreContract {
  private volatile String lastSession = "";

  abstract ServerStateStoreFactory factory();

  abstract String schema();

  /** The database, reached through this port. */
  abstract Sql sql(int port);

  /** The query for a session's own id. */
  abstract String sessionId();

  String kill(String id) {
    return "KILL " + id;
  }

  /** Has the server end the session that a store opened last. */
  private void endTheLastSession() {
    sql(port()).execute(kill(lastSession));
  }

  @Override
  protected StateStore open(int port, String project) {
    return open(sql(port), project);
  }

  StateStore open(Sql sql, String project) {
    Supplier<JdbcLink> links =
        () -> {
          Sql.Held held = sql.hold();
          lastSession = held.rows(sessionId()).get(0);
          return new JdbcLink() {
            @Override
            public Connection connection() {
              return held.connection();
            }

            @Override
            public void close() {
              held.close();
            }
          };
        };
    return factory()
        .open(
            schema(),
            new RetrySettings(3, Duration.ofMillis(1), Duration.ofMillis(1)),
            project,
            links);
  }

  List<String> tables() {
    return sql(port())
        .rows(
            "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = "
                + Identifiers.literal(schema()));
  }

  @Test
  void readingCreatesNothing() {
    try (StateStore store = open()) {
      assertThat(store.read("a").exists(), is(false));
      store.deleteNotes("a");
    }
    assertThat(tables(), is(empty()));
  }

  @Test
  void aLeaseEndsWithItsHoldersConnection() {
    try (StateStore store = open()) {
      StateStore.Lease dead = store.lease("a", "doomed");
      endTheLastSession();
      // The server frees the lock a moment after it answers.
      StateStore.Lease heir =
          Failsafe.with(
                  RetryPolicy.builder()
                      .withMaxAttempts(500)
                      .withDelay(Duration.ofMillis(20))
                      .build())
              .get(() -> store.lease("a", "heir"));
      dead.close();
      assertThat(
          assertThrows(TidemarkException.class, () -> store.lease("a", "third")).getMessage(),
          containsString("heir"));
      heir.close();
    }
  }

  @Test
  void aConnectionThatTheServerEndedIsReplaced() {
    try (StateStore store = open()) {
      store.compareAndSet(List.of(next(store.read("a"), 1)));
      endTheLastSession();
      assertThat(store.compareAndSet(List.of(next(store.read("a"), 2))), is(true));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "DROP TABLE @state, is damaged",
    "DROP TABLE @store, is damaged",
    "DELETE FROM @store, is damaged",
    "UPDATE @store SET format = 2, upgrade Tidemark"
  })
  void tablesThatAreNotAsWeLeftThemAreAnError(String change, String message) {
    try (StateStore store = open();
        StateStore later = open()) {
      store.compareAndSet(List.of(next(store.read("a"), 1)));
      sql(port()).execute(change.replace("@", Identifiers.quote(schema()) + ".tidemark_"));
      assertThat(
          assertThrows(TidemarkException.class, () -> later.read("a")).getMessage(),
          containsString(message));
    }
  }
}
