package dev.tidemark.state.firestore;

import static java.util.Objects.requireNonNull;

import com.google.cloud.firestore.DocumentReference;
import com.google.cloud.firestore.DocumentSnapshot;
import com.google.cloud.firestore.Precondition;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.LeaseHolder;
import dev.tidemark.state.StateStore;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A lease that is a document, which its holder keeps touching. Its age is by the server's clock.
 */
final class HeartbeatLease implements StateStore.Lease {
  static final Duration LIFETIME = Duration.ofSeconds(45);

  private final FirestoreDocuments documents;
  private final DocumentReference document;
  private final String token = UUID.randomUUID().toString();
  private final ScheduledExecutorService heart =
      Executors.newSingleThreadScheduledExecutor(
          beat -> {
            Thread thread = new Thread(beat, "tidemark-lease");
            thread.setDaemon(true);
            return thread;
          });

  private @Nullable Future<?> beating;

  private HeartbeatLease(FirestoreDocuments documents, String key) {
    this.documents = documents;
    document = documents.collection("leases").document(FirestoreDocuments.idOf(key));
  }

  static StateStore.Lease take(
      FirestoreDocuments documents, String key, String holder, Duration lifetime) {
    HeartbeatLease lease = new HeartbeatLease(documents, key);
    DocumentSnapshot found = lease.read();
    if (found.exists() && isAlive(found, lifetime)) {
      throw StateStore.busy(key, Objects.toString(found.get("holder"), ""));
    }
    try {
      lease.write(
          found,
          Map.of(
              "holder",
              holder,
              "token",
              lease.token,
              "machine",
              LeaseHolder.machine(),
              "process",
              ProcessHandle.current().pid()));
    } catch (TidemarkException e) {
      DocumentSnapshot now = lease.read();
      if (!lease.isOurs(now)) {
        throw Objects.equals(now.getUpdateTime(), found.getUpdateTime())
            ? e
            : StateStore.busy(key, Objects.toString(now.get("holder"), ""));
      }
    }
    long pause = lifetime.toMillis() / 3;
    lease.beating =
        lease.heart.scheduleWithFixedDelay(
            () ->
                lease.ifHeld(
                    held -> lease.write(held, Map.of("beat", UUID.randomUUID().toString()))),
            pause,
            pause,
            TimeUnit.MILLISECONDS);
    return lease;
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

  /** A lease that cannot be kept up or given back just runs out, which costs no row. */
  private synchronized void ifHeld(Consumer<DocumentSnapshot> action) {
    try {
      Optional.of(read()).filter(this::isOurs).ifPresent(action);
    } catch (TidemarkException e) {
      System.getLogger(HeartbeatLease.class.getName())
          .log(System.Logger.Level.INFO, "the lease was not reached", e);
    }
  }

  @Override
  public void close() {
    requireNonNull(beating).cancel(false);
    heart.shutdown();
    ifHeld(
        held ->
            documents.await(
                document.delete(Precondition.updatedAt(requireNonNull(held.getUpdateTime())))));
  }
}
