package dev.tidemark.state.firestore;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.cloud.firestore.CollectionReference;
import com.google.cloud.firestore.DocumentReference;
import com.google.cloud.firestore.QueryDocumentSnapshot;
import com.google.cloud.firestore.TransactionOptions;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.CommitIntent;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import dev.tidemark.testing.FirestoreEmulator;
import dev.tidemark.testing.FreezingProxy;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** State that is larger than Firestore's batches and documents, and a Firestore that is silent. */
@EnabledIf("dev.tidemark.testing.FirestoreEmulator#isAvailable")
class FirestoreLimitsTest {
  private final String collection = "c" + UUID.randomUUID();
  private final FirestoreDocuments documents =
      new FirestoreDocuments(at(FirestoreEmulator.address()), "p");
  private final StateStore store = new FirestoreStateStore(at(FirestoreEmulator.address()), "p");
  private final DocumentReference record = documents.collection("records").document("=a");
  private final CollectionReference parts = record.collection("chunks");

  private FirestoreStateStoreFactory.Location at(String address) {
    return new FirestoreStateStoreFactory.Location("demo-tidemark", collection, address);
  }

  private static CommitIntent naming(String chunk, List<String> keys) {
    return new CommitIntent("r", "r-1", keys, chunk, EntityProgress.NONE, EntityProgress.NONE);
  }

  private boolean swap(EntityState next, Map<String, String> chunks) {
    return store.compareAndSet(List.of(new StateStore.Update(next, chunks, null)));
  }

  /** The emulator does not count deletes toward a batch's size, so this looks at their time. */
  @Test
  void chunksThatWouldOverfillABatchAreDeletedOnlyAfterTheSwap() {
    String contents = "x".repeat(11 << 20);
    String id = StateJson.chunkId(contents);
    swap(store.read("a").withIntent(naming(id, List.of("a"))), Map.of(id, contents));

    assertThat(swap(store.read("a").withCommitted(EntityProgress.NONE), Map.of()), is(true));

    TransactionOptions atTheSwap =
        TransactionOptions.createReadOnlyOptionsBuilder()
            .setReadTime(documents.await(record.get()).getUpdateTime().toProto())
            .build();
    int partsAtTheSwap =
        documents.await(
            record
                .getFirestore()
                .runTransaction(then -> then.get(parts.select("chunk")).get().size(), atTheSwap));
    assertThat(partsAtTheSwap, is(13));
    assertThat(documents.await(parts.get()).getDocuments(), is(empty()));
  }

  @Test
  void aChunkThatALaterSwapHasWrittenAgainIsNotDeleted() {
    ChunkDocuments chunks = new ChunkDocuments(documents, parts);
    chunks.write("again", "same", "first");
    chunks.write("old", "gone", "first");
    List<QueryDocumentSnapshot> unused = chunks.partsOutside(Set.of());
    assertThat(unused, hasSize(2));

    chunks.write("again", "same", "second");
    ChunkDocuments.deleteUnchanged(documents, unused);

    assertThat(List.of(chunks.read("again"), chunks.read("old")), is(List.of("same", "")));
  }

  @Test
  void aRecordOrANoteThatIsLargerThanADocumentIsKept() {
    List<String> keys = IntStream.range(0, 60_000).mapToObj(i -> "shop.public.t" + i).toList();
    EntityState large = store.read("a").withIntent(naming("none", keys));
    String note = keys.stream().collect(joining(" ".repeat(5)));
    assertThat(StateJson.write(large).length(), is(greaterThan(1 << 20)));

    assertThat(swap(large, Map.of()), is(true));
    store.putNote("a", "report", note);

    assertThat(store.read("a").equals(large), is(true));
    assertThat(note.equals(store.notes("a").get("report")), is(true));
  }

  @Test
  void aListingOfManyPagesIsWhole() {
    var batch = documents.batch();
    IntStream.range(0, 1001)
        .forEach(i -> batch.set(parts.document("c" + i), Map.of("chunk", "c" + i)));
    documents.await(batch.commit());
    assertThat(new ChunkDocuments(documents, parts).partsOutside(Set.of("c7")), hasSize(1000));
  }

  @Test
  @Tag("slow")
  void aServiceThatGoesSilentFailsTheCall() throws IOException {
    int port = Integer.parseInt(FirestoreEmulator.address().split(":", -1)[1]);
    try (FreezingProxy proxy = new FreezingProxy(port)) {
      StateStore far = new FirestoreStateStore(at("127.0.0.1:" + proxy.port()), "p");
      far.read("a");
      proxy.freezeAllAt("silent");
      assertThat(
          assertThrows(TidemarkException.class, () -> far.read("silent")).getMessage(),
          containsString("no answer"));
    }
  }
}
