package dev.tidemark.state.firestore;

import static dev.tidemark.state.firestore.CompressibleText.text;

import com.google.cloud.firestore.DocumentReference;
import com.google.cloud.firestore.DocumentSnapshot;
import com.google.cloud.firestore.QueryDocumentSnapshot;
import com.google.cloud.firestore.WriteBatch;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.WatermarkChange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Keeps state in Firestore. A record is a document, with collections for its chunks, history and
 * notes. An update writes its chunks, then all its records in one batch, and then deletes old
 * chunks. Chunks stay out of the batch, whose 10 MiB limit counts even deleted documents.
 */
final class FirestoreStateStore implements StateStore {
  /** The most uncompressed bytes for one batch's records. Replaced versions count too. */
  private static final int BATCH_BYTES = 4_000_000;

  private static final int ATTEMPTS = 3;

  private final FirestoreDocuments documents;

  FirestoreStateStore(FirestoreStateStoreFactory.Location location, String project) {
    documents = new FirestoreDocuments(location, project);
  }

  private DocumentReference record(String key) {
    return documents.collection("records").document(FirestoreDocuments.idOf(key));
  }

  private ChunkDocuments chunks(String key) {
    return new ChunkDocuments(documents, record(key).collection("chunks"));
  }

  private static EntityState stateOf(DocumentSnapshot document, String key) {
    return document.exists()
        ? StateJson.readState(text(document, "record"), key)
        : EntityState.absent(key);
  }

  @Override
  public EntityState read(String key) {
    return stateOf(documents.await(record(key).get()), key);
  }

  @Override
  public List<EntityState> list() {
    return documents.all(documents.collection("records")).stream()
        .map(document -> stateOf(document, text(document, "key")))
        .sorted(Comparator.comparing(EntityState::key))
        .toList();
  }

  @Override
  public String chunk(String key, String id) {
    return StateJson.requireIntact(chunks(key).read(id), id, key);
  }

  @Override
  public boolean compareAndSet(List<Update> updates) {
    // The client retries a commit whose reply was lost. The token identifies our own write.
    String token = UUID.randomUUID().toString();
    TidemarkException failure = null;
    List<QueryDocumentSnapshot> unused = new ArrayList<>();
    for (int attempt = 0; ; attempt++) {
      List<DocumentSnapshot> found =
          updates.stream()
              .map(update -> documents.await(record(update.next().key()).get()))
              .toList();
      if (found.stream().anyMatch(document -> token.equals(document.get("token")))) {
        ChunkDocuments.deleteUnchanged(documents, unused);
        return true;
      }
      for (int i = 0; i < found.size(); i++) {
        EntityState next = updates.get(i).next();
        if (stateOf(found.get(i), next.key()).version() != next.version() - 1) {
          return false;
        }
      }
      if (failure != null && attempt == ATTEMPTS) {
        throw failure;
      }
      if (attempt == 0) {
        for (Update update : updates) {
          ChunkDocuments chunks = chunks(update.next().key());
          update.chunks().forEach((id, contents) -> chunks.write(id, contents, token));
          unused.addAll(chunks.partsOutside(update.next().chunks()));
        }
      }
      WriteBatch batch = documents.batch();
      int maxBytes =
          Math.min(FirestoreDocuments.FIELD_BYTES, BATCH_BYTES / Math.max(1, updates.size()));
      IntStream.range(0, found.size())
          .forEach(i -> add(batch, found.get(i), updates.get(i), token, maxBytes));
      try {
        documents.await(batch.commit());
        ChunkDocuments.deleteUnchanged(documents, unused);
        return true;
      } catch (TidemarkException e) {
        failure = e;
      }
    }
  }

  private static void add(
      WriteBatch batch, DocumentSnapshot found, Update update, String token, int maxBytes) {
    EntityState next = update.next();
    Object record = CompressibleText.of(StateJson.write(next), maxBytes);
    FirestoreDocuments.replace(
        batch, found, Map.of("key", next.key(), "record", record, "token", token));
    if (update.change() != null) {
      String id = FirestoreDocuments.sortable(next.version());
      batch.set(
          found.getReference().collection("history").document(id),
          Map.of("change", StateJson.write(update.change())));
    }
  }

  @Override
  public List<WatermarkChange> history(String key) {
    return documents.all(record(key).collection("history")).stream()
        .map(document -> StateJson.readChange(text(document, "change"), key))
        .toList();
  }

  @Override
  public Lease lease(String key, String holder) {
    return DocumentLease.take(documents, key, holder, DocumentLease.LIFETIME);
  }

  @Override
  public void putNote(String key, String name, String text) {
    DocumentReference note =
        record(key).collection("notes").document(FirestoreDocuments.idOf(name));
    Object value = CompressibleText.of(text, FirestoreDocuments.FIELD_BYTES);
    documents.await(note.set(Map.of("name", name, "text", value)));
  }

  @Override
  public Map<String, String> notes(String key) {
    return documents.all(record(key).collection("notes")).stream()
        .collect(Collectors.toMap(note -> text(note, "name"), note -> text(note, "text")));
  }

  @Override
  public void deleteNotes(String key) {
    documents
        .all(record(key).collection("notes").select("name"))
        .forEach(note -> documents.await(note.getReference().delete()));
  }

  @Override
  public void close() {
    // The client outlives the store.
  }
}
