package dev.tidemark.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.testing.GcsStandIn;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A bucket's ledger stays short, and still fences a run that sleeps until its entry is pruned. */
class LedgerPruningTest {
  private static final Schema COLUMNS = Schema.of(Column.of("v", DataType.TEXT));
  private static final int LATER_COMMITS = 12;

  private final GcsStandIn server = new GcsStandIn();
  private final AtomicInteger loads = new AtomicInteger();
  private Sink sink;

  @BeforeEach
  void connect(@TempDir Path folder) {
    sink =
        new ConnectorUnderTest(folder, server.settings("lake"))
            .sink(", format: 'csv', header: false");
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private SinkLoad load(boolean replaces) {
    return ConnectorUnderTest.load(
        loads.incrementAndGet(), sink.ledger().epoch(), COLUMNS, null, replaces);
  }

  private List<StagingReceipt> stage(SinkLoad load, String value) {
    Batch batch = new Batch(COLUMNS);
    batch.vector(0).addString(value);
    return List.of(ConnectorUnderTest.stage(sink, load, 0, batch));
  }

  private void commit(boolean replaces, String value) {
    SinkLoad load = load(replaces);
    sink.publish(load, stage(load, value), "{}");
  }

  /** The values of all published files, sorted and joined. */
  private String rows() {
    return String.join(
        "",
        server.keys().stream()
            .filter(key -> key.endsWith(".csv"))
            .map(key -> new String(server.get(key), UTF_8).strip())
            .sorted()
            .toList());
  }

  private List<String> entries() {
    return server.keys().stream().filter(key -> key.contains(".tidemark/")).toList();
  }

  @Test
  void tenEntriesAreKeptAndAPrunedCommitStillGivesItsAnswer() {
    SinkLoad first = load(false);
    List<StagingReceipt> receipts = stage(first, "a");
    RowCounts counts = sink.publish(first, receipts, "{}");
    for (int i = 0; i < 20; i++) {
      commit(false, "b");
    }

    assertThat(entries(), hasSize(10));
    assertThat(sink.publish(first, receipts, "{}"), is(counts));
    assertThat(sink.abandon(first), is(Optional.of(counts)));
    assertThat(rows(), is("a" + "b".repeat(20)));
  }

  @Test
  void aStoreThatForbidsDeletingEntriesStillTakesCommits() {
    server.watch(
        request -> request.startsWith("DELETE") && request.contains(".tidemark/") ? 403 : 0);
    for (int i = 0; i < LATER_COMMITS; i++) {
      commit(false, "a");
    }

    assertThat(entries(), hasSize(LATER_COMMITS));
    assertThat(rows(), is("a".repeat(LATER_COMMITS)));
  }

  /** The rival finishes the paused load, abandons it, or commits in its epoch unaware of it. */
  @ParameterizedTest
  @ValueSource(strings = {"finishes", "abandons", "ignores"})
  void aReplaceThatSleepsAtAnyRequestUntilItsEntryIsPrunedHarmsNothing(String rival) {
    for (int nth = 1, left = 0; left <= 0; nth++) {
      commit(true, "a");
      SinkLoad load = load(true);
      List<StagingReceipt> receipts = stage(load, "b");
      AtomicBoolean won = new AtomicBoolean();
      AtomicInteger pause = new AtomicInteger(nth);
      server.watch(
          request -> {
            if (pause.decrementAndGet() == 0) {
              won.set(overtake(rival, load, receipts));
            }
            return 0;
          });

      boolean published = isPublished(load, receipts);

      left = pause.getAndSet(-1);
      assertThat("request " + nth, published, is(left > 0 || won.get()));
      assertThat(
          "request " + nth,
          rows(),
          is((published ? "b" : "a") + "c".repeat(left > 0 ? 0 : LATER_COMMITS)));
    }
  }

  /** Says whether the paused load was published before the later commits. */
  private boolean overtake(String rival, SinkLoad load, List<StagingReceipt> receipts) {
    if (rival.equals("finishes")) {
      sink.publish(load, receipts, "{}");
    }
    if (!rival.equals("ignores")) {
      sink.abandon(load);
    }
    boolean published = sink.ledger().hasPublished(load);
    for (int i = 0; i < LATER_COMMITS; i++) {
      commit(false, "c");
    }
    return published;
  }

  private boolean isPublished(SinkLoad load, List<StagingReceipt> receipts) {
    try {
      return sink.publish(load, receipts, "{}").inserted() == 1;
    } catch (TidemarkException e) {
      return sink.abandon(load).isPresent();
    }
  }
}
