package dev.tidemark.connectors.gcs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.matchesPattern;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.testing.ConnectorContract;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.testing.GcsStandIn;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The stand-in can stop a run at any request, so the races of the ledger are played here. */
class GcsFolderTest extends ConnectorContract {
  private final GcsStandIn server = new GcsStandIn();

  @Override
  protected String connection() {
    return server.settings("lake");
  }

  @AfterEach
  void stop() {
    server.close();
  }

  /** Holds the {@code nth} request back while a rival works. */
  private AtomicInteger pauseAt(int nth, Runnable rival) {
    AtomicInteger left = new AtomicInteger(nth);
    server.watch(
        request -> {
          if (left.decrementAndGet() == 0) {
            rival.run();
          }
          return 0;
        });
    return left;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReplaceThatIsPausedAtAnyRequestNeverHarmsALaterCommit(boolean rivalFinishesIt) {
    for (int nth = 1, left = 0; left <= 0; nth++) {
      commit(null, true, "0|old");
      SinkLoad load = ConnectorUnderTest.load(nth, sink.ledger().epoch(), PAIRS, null, true);
      List<StagingReceipt> receipts = List.of(stage(load, 0, "1|paused"));
      AtomicBoolean published = new AtomicBoolean();
      AtomicInteger pause =
          pauseAt(
              nth,
              () -> {
                if (rivalFinishesIt) {
                  sink.publish(load, receipts, "{}");
                }
                published.set(sink.abandon(load).isPresent());
                commit(null, false, "2|later");
              });
      assertThat(isPublished(load, receipts), is(pause.get() > 0 || published.get()));
      left = pause.getAndSet(-1);
      if (left <= 0) {
        assertThat(
            "request " + nth,
            contents(""),
            contains(published.get() ? "1|paused" : "0|old", "2|later"));
      }
      assertThat(server.keys(), everyItem(not(endsWith(".staged"))));
    }
  }

  /** Publishes as a run does, which abandons what it could not publish. */
  private boolean isPublished(SinkLoad load, List<StagingReceipt> receipts) {
    try {
      return sink.publish(load, receipts, "{}").inserted() > 0;
    } catch (TidemarkException e) {
      return sink.abandon(load).isPresent();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPartitionedReplaceThatDiesAtAnyRequestEndsWhollyOldOrWhollyNew(boolean abandoned) {
    sink = specs.sink(", partition_by: ['c1']");
    for (int nth = 1, left = -1; left < 0; nth++) {
      commit(null, true, "0|old");
      SinkLoad load = ConnectorUnderTest.load(nth, sink.ledger().epoch(), PAIRS, null, true);
      List<StagingReceipt> receipts = List.of(stage(load, 0, "1|a", "2|b"));
      AtomicInteger life = new AtomicInteger(nth);
      server.watch(request -> life.decrementAndGet() < 0 ? 400 : 0);
      try {
        sink.publish(load, receipts, "{}");
      } catch (TidemarkException e) {
        assertThat(life.get(), is(lessThan(0)));
      }
      left = life.getAndSet(Integer.MAX_VALUE);
      boolean isNew =
          abandoned
              ? sink.abandon(load).isPresent()
              : sink.publish(load, receipts, "{}").inserted() == 2;
      assertThat(
          "request " + nth, contents(""), is(isNew ? List.of("1|a", "2|b") : List.of("0|old")));
      assertThat(server.keys(), everyItem(not(endsWith(".staged"))));
    }
  }

  @Test
  void aPartitionKeepsLettersBeyondAscii() {
    sink = specs.sink(", partition_by: ['c1']");
    commit(null, false, "1|Zürich 𝄞");
    assertThat(server.keys(), hasItem(startsWith("t/c1=Zürich%20𝄞/t-")));
    assertThat(contents(""), contains("1|Zürich 𝄞"));
  }

  @Test
  void theLedgerIsStoredAsDocumentedAndALaterFormatIsRefused() {
    commit(null, false, "1|a");
    String entry = server.keys().get(0);
    assertThat(
        entry, matchesPattern("t/\\.t-\\p{XDigit}{12}\\.tidemark/9223372036854775806\\.json"));
    String next = entry.replace("806.json", "805.json");
    server.put(
        next,
        "{\"format\":1,\"epoch\":2,\"lastCommit\":\"c\",\"position\":\"{}\",\"rows\":7,\"replaces\":[]}"
            .getBytes(UTF_8));
    assertThat(sink.ledger(), is(new SinkLedger(2, "c", "{}", new RowCounts(7, 0, 0, 0))));
    server.put(next, "{\"format\":2}".getBytes(UTF_8));
    assertThat(
        assertThrows(TidemarkException.class, sink::ledger).getMessage(),
        containsString("format 2"));
  }
}
