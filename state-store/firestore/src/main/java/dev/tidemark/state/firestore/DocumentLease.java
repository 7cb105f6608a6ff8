package dev.tidemark.state.firestore;

import static java.util.Objects.requireNonNull;

import com.google.cloud.firestore.DocumentReference;
import com.google.cloud.firestore.DocumentSnapshot;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.LeaseHolder;
import dev.tidemark.state.LeaseRenewer;
import dev.tidemark.state.StateStore;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** A lease that is a document, which its holder renews. Its age uses the server's clock. */
final class DocumentLease implements StateStore.Lease {
  static final Duration LIFETIME = Duration.ofSeconds(45);

  private final FirestoreDocuments documents;
  private final DocumentReference document;
  private final String token = UUID.randomUUID().toString();
  private final LeaseRenewer renewer = new LeaseRenewer();

  private DocumentLease(FirestoreDocuments documents, String key) {
    this.documents = documents;
    document = documents.collection("leases").document(FirestoreDocuments.idOf(key));
  }

  static StateStore.Lease take(
      FirestoreDocuments documents, String key, String holder, Duration lifetime) {
    DocumentLease lease = new DocumentLease(documents, key);
    DocumentSnapshot found = lease.read();
    if (found.exists() && isAlive(found, lifetime)) {
      throw StateStore.busy(key, Objects.toString(found.get("holder"), ""));
    }
    long process = ProcessHandle.current().pid();
    String machine = LeaseHolder.machine();
    try {
      lease.write(
          found,
          Map.of("holder", holder, "token", lease.token, "machine", machine, "process", process));
    } catch (TidemarkException e) {
      DocumentSnapshot now = lease.read();
      if (!lease.isOurs(now)) {
        throw Objects.equals(now.getUpdateTime(), found.getUpdateTime())
            ? e
            : StateStore.busy(key, Objects.toString(now.get("holder"), ""));
      }
    }
    lease.renewer.start(lifetime.dividedBy(3), () -> lease.ifHeld(lease::renew));
    return lease;
  }

  private void renew(DocumentSnapshot held) {
    write(held, Map.of("beat", UUID.randomUUID().toString()));
  }

  private static boolean isAlive(DocumentSnapshot lease, Duration lifetime) {
    boolean diedHere =
        lease.get("machine") instanceof String machine
            && lease.get("process") instanceof Long pid
            && LeaseHolder.hasDiedHere(machine, pid);
    long age =
        requireNonNull(lease.getReadTime()).getSeconds()
            - requireNonNull(lease.getUpdateTime()).getSeconds();
    return !diedHere && age <= lifetime.toSeconds();
  }

  private DocumentSnapshot read() {
    return documents.await(document.get());
  }

  private boolean isOurs(DocumentSnapshot found) {
    return token.equals(found.get("token"));
  }

  private void write(DocumentSnapshot found, Map<String, Object> fields) {
    documents.await(FirestoreDocuments.replace(documents.batch(), found, fields).commit());
  }

  private synchronized void ifHeld(Consumer<DocumentSnapshot> action) {
    LeaseRenewer.attempt(() -> Optional.of(read()).filter(this::isOurs).ifPresent(action));
  }

  @Override
  public void close() {
    renewer.stop();
    ifHeld(held -> documents.await(document.delete(FirestoreDocuments.unchanged(held))));
  }
}
