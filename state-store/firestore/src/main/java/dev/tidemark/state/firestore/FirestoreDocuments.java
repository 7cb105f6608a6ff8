package dev.tidemark.state.firestore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.api.core.ApiFuture;
import com.google.cloud.firestore.CollectionReference;
import com.google.cloud.firestore.DocumentSnapshot;
import com.google.cloud.firestore.Firestore;
import com.google.cloud.firestore.FirestoreOptions;
import com.google.cloud.firestore.Precondition;
import com.google.cloud.firestore.Query;
import com.google.cloud.firestore.QueryDocumentSnapshot;
import com.google.cloud.firestore.WriteBatch;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.firestore.FirestoreStateStoreFactory.Location;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Accesses one project's documents, with a time limit and a clear error for each call. */
final class FirestoreDocuments {
  /** A client is a pool of threads and channels, so a JVM keeps one for each location. */
  private static final Map<Location, Firestore> CLIENTS = new ConcurrentHashMap<>();

  /** The size limit of one field. A whole document can hold 1 MiB. */
  static final int FIELD_BYTES = 900_000;

  private static final int PAGE_DOCUMENTS = 1000;
  private static final int TIMEOUT_SECONDS = 45;

  private final Location location;
  private final String project;
  private final Firestore client;

  FirestoreDocuments(Location location, String project) {
    this.location = location;
    this.project = project;
    try {
      client = CLIENTS.computeIfAbsent(location, FirestoreDocuments::connect);
    } catch (RuntimeException e) {
      throw unusable(e);
    }
  }

  private static Firestore connect(Location location) {
    FirestoreOptions.Builder options =
        FirestoreOptions.newBuilder().setProjectId(location.project());
    if (location.emulator() != null) {
      // With credentials given, the client does not go looking for a metadata server.
      options
          .setEmulatorHost(location.emulator())
          .setCredentials(new FirestoreOptions.EmulatorCredentials());
    }
    return options.build().getService();
  }

  /** An id may hold no slash, and may not look like {@code ..} or {@code __x__}. */
  static String idOf(String name) {
    return "=" + URLEncoder.encode(name, UTF_8);
  }

  /** A number as an id that sorts as the number does. */
  static String sortable(long number) {
    return String.format(Locale.ROOT, "%012d", number);
  }

  CollectionReference collection(String name) {
    return client.collection(location.collection()).document(idOf(project)).collection(name);
  }

  WriteBatch batch() {
    return client.batch();
  }

  /** Adds a write that fails its batch unless the document is still as it was read. */
  static WriteBatch replace(WriteBatch batch, DocumentSnapshot read, Map<String, Object> fields) {
    return read.exists()
        ? batch.update(read.getReference(), fields, unchanged(read))
        : batch.create(read.getReference(), fields);
  }

  /** The condition that nobody has written a document since it was read. */
  static Precondition unchanged(DocumentSnapshot read) {
    return Precondition.updatedAt(requireNonNull(read.getUpdateTime()));
  }

  /** Reads page by page, since each request has a time limit and a history only grows. */
  List<QueryDocumentSnapshot> all(Query query) {
    Query pages = query.limit(PAGE_DOCUMENTS);
    List<QueryDocumentSnapshot> page = await(pages.get()).getDocuments();
    List<QueryDocumentSnapshot> found = new ArrayList<>(page);
    while (page.size() == PAGE_DOCUMENTS) {
      page = await(pages.startAfter(page.get(page.size() - 1)).get()).getDocuments();
      found.addAll(page);
    }
    return found;
  }

  <T> T await(ApiFuture<T> call) {
    try {
      return call.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw unusable(e);
    } catch (ExecutionException | TimeoutException e) {
      // The client would go on repeating a call that nobody waits for.
      call.cancel(true);
      throw unusable(requireNonNullElse(e.getCause(), e));
    }
  }

  private TidemarkException unusable(Throwable cause) {
    String reason =
        cause instanceof TimeoutException
            ? "no answer in " + TIMEOUT_SECONDS + " s"
            : String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
    String where =
        Problem.quote(location.collection()) + " of " + Problem.quote(location.project());
    String what = "cannot use the state in the Firestore collection " + where + ": " + reason;
    String fix =
        location.emulator() == null
            ? "check the project, the default credentials, and that they have roles/datastore.user"
            : "check that the emulator is up at " + location.emulator();
    return new TidemarkException(ErrorCode.UNREADABLE_STATE, what, fix).because(cause);
  }
}
