package dev.tidemark.connectors.gcs;

import static java.util.Objects.requireNonNullElse;

import com.google.api.client.googleapis.json.GoogleJsonResponseException;
import com.google.api.client.http.AbstractInputStreamContent;
import com.google.api.client.http.HttpResponse;
import com.google.api.client.http.HttpResponseException;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.model.Objects;
import com.google.api.services.storage.model.RewriteResponse;
import com.google.api.services.storage.model.StorageObject;
import com.google.auth.Retryable;
import dev.tidemark.connectors.store.ObjectAddress;
import dev.tidemark.connectors.store.ObjectClient;
import dev.tidemark.spi.file.FileChangedException;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.problem.Problem;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLHandshakeException;
import org.apache.commons.io.function.IOSupplier;

/** Sends requests to Cloud Storage. Connections with the same settings share one client. */
final class GcsObjectClient implements ObjectClient {
  private static final Map<GcsConnector.Settings, GcsObjectClient> SHARED =
      new ConcurrentHashMap<>();

  private final Storage.Objects objects;
  private final Duration timeout;

  private GcsObjectClient(GcsConnector.Settings settings) {
    objects = GcsClients.create(settings).objects();
    timeout = settings.timeout();
  }

  static ObjectClient of(GcsConnector.Settings settings) {
    return SHARED.computeIfAbsent(settings, GcsObjectClient::new);
  }

  @Override
  public Page list(ListRequest query) throws IOException {
    ObjectAddress prefix = query.prefix();
    Storage.Objects.List request =
        objects
            .list(prefix.bucket())
            .setPrefix(prefix.key())
            .setDelimiter(query.shallow() ? "/" : null)
            .setMaxResults((long) query.limit())
            .setStartOffset(query.from())
            .setPageToken(query.token())
            .setFields("nextPageToken,items(name,size,timeCreated,updated,generation)");
    try {
      Objects page = call(prefix, request::execute);
      List<StorageObject> items = requireNonNullElse(page.getItems(), List.of());
      return new Page(
          items.stream().map(item -> describe(prefix, item)).toList(), page.getNextPageToken());
    } catch (NoSuchFileException e) {
      throw ObjectClient.refused(
              prefix, "the bucket does not exist", "create the bucket, or correct 'root'")
          .because(e);
    }
  }

  /**
   * The contents of an object never change, so its modified time is its creation time. A lifecycle
   * rule or a new label changes only {@code updated}. Some emulators give no creation time.
   */
  private static StoredFile describe(ObjectAddress prefix, StorageObject object) {
    long updated = object.getUpdated().getValue();
    long created = requireNonNullElse(object.getTimeCreated(), object.getUpdated()).getValue();
    return new StoredFile(
        prefix.withKey(object.getName()).toString(),
        object.getSize().longValueExact(),
        Instant.ofEpochMilli(created),
        object.getGeneration().toString(),
        Instant.ofEpochMilli(Math.max(created, updated)));
  }

  @Override
  public Download read(ObjectAddress object, String version, long from, long to)
      throws IOException {
    Storage.Objects.Get get = objects.get(object.bucket(), object.key());
    get.setIfGenerationMatch(version.isEmpty() ? null : Long.valueOf(version));
    // Sizes and offsets refer to the stored bytes, whatever the object's Content-Encoding is.
    get.setReturnRawInputStream(true);
    get.getRequestHeaders().setRange("bytes=" + from + "-" + (to - 1));
    HttpResponse response = call(object, get::executeMedia);
    return new Download(call(object, response::getContent), response::disconnect);
  }

  @Override
  public void put(ObjectAddress object, byte[] bytes, boolean ifAbsent) throws IOException {
    UploadWatchdog watchdog = new UploadWatchdog(timeout);
    AbstractInputStreamContent body =
        watchdog.content(() -> new ByteArrayInputStream(bytes), bytes.length, true);
    Storage.Objects.Insert insert = objects.insert(object.bucket(), null, body);
    insert.setName(object.key()).setIfGenerationMatch(ifAbsent ? 0L : null);
    insert.setDisableGZipContent(true).getMediaHttpUploader().setDirectUploadEnabled(true);
    call(object, () -> watchdog.run(insert::execute));
  }

  @Override
  public void uploadInParts(ObjectAddress object, InputStream contents, long size)
      throws IOException {
    UploadWatchdog watchdog = new UploadWatchdog(timeout);
    StorageObject metadata = new StorageObject().setName(object.key());
    Storage.Objects.Insert insert =
        objects.insert(object.bucket(), metadata, watchdog.content(() -> contents, size, false));
    insert.setDisableGZipContent(true).getMediaHttpUploader().setChunkSize(UPLOAD_PART_BYTES);
    call(object, () -> watchdog.run(insert::execute));
  }

  @Override
  public void copy(ObjectAddress from, long size, ObjectAddress to) throws IOException {
    RewriteResponse step = new RewriteResponse().setDone(false);
    while (!step.getDone()) {
      Storage.Objects.Rewrite rewrite =
          objects.rewrite(from.bucket(), from.key(), to.bucket(), to.key(), null);
      rewrite.setRewriteToken(step.getRewriteToken()).setDisableGZipContent(true);
      step = call(to, rewrite::execute);
    }
  }

  @Override
  public void delete(ObjectAddress object) throws IOException {
    try {
      call(object, () -> objects.delete(object.bucket(), object.key()).execute());
    } catch (NoSuchFileException gone) {
      // The object is already deleted.
    }
  }

  private static <T> T call(ObjectAddress object, IOSupplier<T> request) throws IOException {
    try {
      return request.get();
    } catch (HttpResponseException e) {
      int status = e.getStatusCode();
      String why = "status " + status;
      if (e instanceof GoogleJsonResponseException json && json.getDetails() != null) {
        why += ": " + json.getDetails().getMessage();
      }
      if (status == 404) {
        throw new NoSuchFileException(object.toString());
      } else if (status == 412 || status == 416) {
        throw new FileChangedException(object.toString());
      } else if (ObjectClient.isTransient(status)) {
        throw ObjectClient.unavailable(object, why).because(e);
      }
      String fix =
          status == 401 || status == 403
              ? "check 'auth', and that the account may list, get, create and delete objects there"
              : "check 'root' and 'endpoint'";
      throw ObjectClient.refused(object, why, fix).because(e);
    } catch (IOException e) {
      String why = Problem.reason(e).lines().findFirst().orElse("");
      if (e instanceof Retryable signIn && !signIn.isRetryable()) {
        throw ObjectClient.refused(object, why, "check that the key or the login is still valid")
            .because(e);
      } else if (e instanceof SSLHandshakeException || why.contains("SSL message")) {
        String fix =
            "start 'endpoint' with http:// if the server has no TLS, or else have Java trust its"
                + " certificate";
        throw ObjectClient.refused(object, why, fix).because(e);
      }
      throw ObjectClient.unavailable(object, why).because(e);
    }
  }
}
