package dev.tidemark.state.firestore;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.StateStore;
import dev.tidemark.testing.FirestoreEmulator;
import dev.tidemark.testing.ServerStateStoreContract;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

@EnabledIf("dev.tidemark.testing.FirestoreEmulator#isAvailable")
class FirestoreStateStoreTest extends ServerStateStoreContract {
  private final String collection = "c" + UUID.randomUUID();

  @Override
  protected int port() {
    return Integer.parseInt(FirestoreEmulator.address().split(":")[1]);
  }

  private FirestoreStateStoreFactory.Location spec(int port) {
    return new FirestoreStateStoreFactory.Location(
        "demo-tidemark", collection, "127.0.0.1:" + port);
  }

  @Override
  protected StateStore open(int port, String project) {
    return new FirestoreStateStore(spec(port), project);
  }

  @Override
  protected String commitRequest() {
    return "\"version\":2";
  }

  @Test
  void aLeaseLastsWhileItsHeartBeatsAndNoLonger() throws InterruptedException {
    FirestoreDocuments documents = new FirestoreDocuments(spec(port()), "p");
    Duration second = Duration.ofSeconds(1);
    StateStore.Lease beating = DocumentLease.take(documents, "a", "alive", second);
    StateStore.Lease silent = DocumentLease.take(documents, "b", "paused", Duration.ofHours(1));
    Thread.sleep(3200);

    assertThrows(
        TidemarkException.class,
        () -> DocumentLease.take(documents, "a", "other", second.multipliedBy(2)));
    StateStore.Lease heir = DocumentLease.take(documents, "b", "heir", second);
    silent.close();

    assertThat(
        assertThrows(TidemarkException.class, () -> open().lease("b", "third")).getMessage(),
        containsString("heir"));
    Stream.of(beating, heir).forEach(StateStore.Lease::close);
  }

  @Test
  void aHolderThatDiedOnThisMachineBlocksNothing() throws Exception {
    FirestoreDocuments documents = new FirestoreDocuments(spec(port()), "p");
    StateStore.Lease dead = open().lease("a", "dead");
    long ended = new ProcessBuilder("true").start().onExit().get().pid();
    documents.await(documents.collection("leases").document("=a").update("process", ended));

    StateStore.Lease heir = open().lease("a", "heir");

    assertThat(
        documents.await(documents.collection("leases").document("=a").get()).get("holder"),
        is("heir"));
    Stream.of(dead, heir).forEach(StateStore.Lease::close);
  }
}
