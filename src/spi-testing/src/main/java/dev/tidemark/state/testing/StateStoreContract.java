package dev.tidemark.state.testing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.SourceFile;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.CommitIntent;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.LoadedFiles;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.WatermarkChange;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What every state store owes. A new one is one subclass. */
public abstract class StateStoreContract {
  /** Another handle on the same, at first empty, state. */
  protected abstract StateStore open();

  protected static StateStore.Update next(EntityState state, long watermark) {
    CursorValue value = new CursorValue(CursorType.INTEGER, BigDecimal.valueOf(watermark));
    EntityProgress progress =
        new EntityProgress(
            new EntityProgress.Basis("id", CursorType.INTEGER, null, "here"),
            ReadPosition.after(value),
            Map.of());
    return new StateStore.Update(
        state.withCommitted(progress),
        Map.of(),
        new WatermarkChange("now", "run", "r" + watermark, state.committed().watermark(), value));
  }

  @Test
  void aRecordIsAbsentUntilItIsWrittenAndThenReadsBackEqual() {
    try (StateStore store = open();
        StateStore other = open()) {
      assertThat(store.read("a.b"), is(EntityState.absent("a.b")));
      assertThat(store.list(), is(empty()));
      StateStore.Update update = next(store.read("a.b/ü'"), 7);

      assertThat(store.compareAndSet(List.of(update)), is(true));

      assertThat(other.list(), contains(update.next()));
      assertThat(other.history("a.b/ü'"), contains(update.change()));
    }
  }

  @Test
  void keysAreComparedExactlyAtAnyLength() {
    String stem = "a." + "long".repeat(100);
    List<String> keys =
        Stream.of(
                "a.e",
                "a.E",
                "a.e ",
                "a.é",
                "a.e\u0301",
                "a.e~",
                "a.🙂",
                "a.🙃",
                "a.\\'?",
                stem + 1,
                stem + 2)
            .sorted()
            .toList();
    try (StateStore store = open()) {
      for (String key : keys) {
        assertThat(key, store.compareAndSet(List.of(next(store.read(key), 1))), is(true));
      }
      assertThat(store.list().stream().map(EntityState::key).toList(), is(keys));
      keys.forEach(key -> assertThat(store.history(key), hasSize(1)));
    }
  }

  @Test
  void aSwapOfSeveralRecordsIsAllOrNothing() {
    try (StateStore store = open()) {
      EntityState stale = store.read("b");
      store.compareAndSet(List.of(next(stale, 1)));

      assertThat(store.compareAndSet(List.of(next(store.read("a"), 5), next(stale, 5))), is(false));
      assertThat(store.read("a").exists(), is(false));
      assertThat(
          store.compareAndSet(List.of(next(store.read("a"), 5), next(store.read("b"), 5))),
          is(true));

      assertThat(
          store.history("b").stream().map(WatermarkChange::by).toList(), contains("r1", "r5"));
    }
  }

  @Test
  void underContentionNoWriteIsLost() {
    ExecutorService threads = Executors.newFixedThreadPool(4);
    Runnable increments =
        () -> {
          try (StateStore store = open()) {
            for (int done = 0; done < 5; ) {
              EntityState state = store.read("a");
              done += store.compareAndSet(List.of(next(state, state.version() + 1))) ? 1 : 0;
            }
          }
        };
    Stream.generate(() -> CompletableFuture.runAsync(increments, threads))
        .limit(4)
        .toList()
        .forEach(CompletableFuture::join);
    threads.shutdown();

    try (StateStore store = open()) {
      assertThat(String.valueOf(store.read("a").committed().watermark()), is("20"));
      assertThat(store.history("a"), hasSize(20));
    }
  }

  @Test
  void aLargeChunkIsKeptForAsLongAsItsRecordNamesIt() {
    String contents =
        IntStream.range(0, 200_000)
            .mapToObj(i -> i + " é🙂" + Integer.toHexString(i * 7919))
            .collect(joining("\n"));
    String id = StateJson.chunkId(contents);
    try (StateStore store = open()) {
      store.compareAndSet(
          List.of(
              new StateStore.Update(
                  store
                      .read("a")
                      .withIntent(
                          new CommitIntent(
                              "r",
                              "r-1",
                              List.of("a"),
                              id,
                              EntityProgress.NONE,
                              EntityProgress.NONE)),
                  Map.of(id, contents),
                  null)));
      EntityState holding = store.read("a");
      store.compareAndSet(
          List.of(
              new StateStore.Update(
                  holding.withIntent(requireNonNull(holding.intent())), Map.of(), null)));
      assertThat(store.chunk("a", id).equals(contents), is(true));

      store.compareAndSet(List.of(next(store.read("a"), 1)));

      assertThat(
          assertThrows(TidemarkException.class, () -> store.chunk("a", id)).problem().code(),
          is(ErrorCode.UNREADABLE_STATE));
    }
  }

  @Test
  void oneNewFileRewritesOneChunkOfTheFilesSeenAndTheOthersAreKept() {
    List<String> entries =
        IntStream.range(0, 200)
            .mapToObj(
                i -> LoadedFiles.entry(new SourceFile("f" + i, i, Instant.ofEpochSecond(i), "")))
            .toList();
    try (StateStore store = open()) {
      addFiles(store, entries.subList(1, entries.size()));
      Set<String> gone = store.read("a").chunks();
      assertThat(addFiles(store, entries.subList(0, 1)), is(1));
      gone.removeAll(store.read("a").chunks());
      assertThat(gone, hasSize(1));
      assertThrows(TidemarkException.class, () -> store.chunk("a", gone.iterator().next()));
      LoadedFiles seen =
          new LoadedFiles(store.read("a").committed().position(), id -> store.chunk("a", id));
      assertThat(entries.stream().filter(seen::has).toList(), is(entries));
    }
  }

  /** Returns how many chunks that took. */
  private static int addFiles(StateStore store, List<String> entries) {
    EntityState state = store.read("a");
    LoadedFiles seen = new LoadedFiles(state.committed().position(), id -> store.chunk("a", id));
    entries.forEach(seen::add);
    Map<String, String> chunks = new HashMap<>();
    ReadPosition position = ReadPosition.ofFiles(null, seen.store(null, chunks));
    store.compareAndSet(
        List.of(
            new StateStore.Update(
                state.withCommitted(new EntityProgress(null, position, Map.of())), chunks, null)));
    return chunks.size();
  }

  @Test
  void aLeaseShutsOthersOutAndNamesItsHolder() {
    try (StateStore store = open();
        StateStore other = open()) {
      StateStore.Lease lease = store.lease("a", "the first");
      other.lease("b", "the second").close();

      assertThat(
          assertThrows(TidemarkException.class, () -> other.lease("a", "the second")).getMessage(),
          allOf(containsString("TM400"), containsString("the first")));
      lease.close();
      other.lease("a", "the second").close();
    }
  }

  @Test
  void notesAreKeptByEntityAndName() {
    try (StateStore store = open();
        StateStore other = open()) {
      store.putNote("a", "job/1", "first");
      store.putNote("a", "job/1", "second");
      store.putNote("b", "job/1", "kept");
      assertThat(other.notes("a"), is(Map.of("job/1", "second")));
      assertThat(other.list(), is(empty()));

      other.deleteNotes("a");

      assertThat(
          List.of(store.notes("a"), store.notes("b")), contains(Map.of(), Map.of("job/1", "kept")));
    }
  }

  @Test
  void aRecordOfALaterFormatIsRefused() {
    try (StateStore store = open()) {
      store.compareAndSet(
          List.of(
              new StateStore.Update(
                  new EntityState(EntityState.FORMAT + 1, "a", 1, EntityProgress.NONE, null),
                  Map.of(),
                  null)));

      assertThat(
          assertThrows(TidemarkException.class, () -> store.read("a")).getMessage(),
          containsString("upgrade Tidemark"));
    }
  }
}
