package dev.tidemark.connectors.gcs;

import static java.util.Objects.requireNonNullElse;

import com.google.api.client.googleapis.json.GoogleJsonResponseException;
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
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Cloud Storage's requests. One client serves all the work of a JVM that has the same settings. */
final class GcsObjectClient implements ObjectClient {
  private static final Map<GcsConnector.Settings, GcsObjectClient> SHARED =
      new ConcurrentHashMap<>();

  private static final int CHUNK_BYTES = 8 << 20;

  interface Call<T> {
    T make() throws IOException;
  }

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
    Objects page;
    try {
      page =
          call(
              prefix,
              () ->
                  objects
                      .list(prefix.bucket())
                      .setPrefix(prefix.key())
                      .setDelimiter(query.shallow() ? "/" : null)
                      .setMaxResults((long) query.most())
                      .setStartOffset(query.from().isEmpty() ? null : query.from())
                      .setPageToken(query.token().isEmpty() ? null : query.token())
                      .setFields("nextPageToken,items(name,size,timeCreated,updated,generation)")
                      .execute());
    } catch (NoSuchFileException e) {
      throw ObjectClient.refused(
              prefix, "the bucket does not exist", "create the bucket, or correct 'root'")
          .because(e);
    }
    return new Page(
        requireNonNullElse(page.getItems(), List.<StorageObject>of()).stream()
            .map(object -> describe(prefix, object))
            .toList(),
        requireNonNullElse(page.getNextPageToken(), ""));
  }

  /**
   * The contents of an object never change, so they date from its creation. A lifecycle rule or a
   * new label moves only its {@code updated} time. Some emulators give no time of creation.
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
    return call(
        object,
        () -> {
          Storage.Objects.Get get =
              objects
                  .get(object.bucket(), object.key())
                  .setIfGenerationMatch(version.isEmpty() ? null : Long.valueOf(version));
          // Sizes and offsets are those of the stored bytes, whatever the object's
          // Content-Encoding.
          get.setReturnRawInputStream(true);
          get.getRequestHeaders().setRange("bytes=" + from + "-" + (to - 1));
          HttpResponse response = get.executeMedia();
          return new Download(response.getContent(), response::disconnect);
        });
  }

  @Override
  public void upload(ObjectAddress object, FileChannel contents) throws IOException {
    InputStream in = Channels.newInputStream(contents);
    long size = contents.size();
    if (size <= CHUNK_BYTES) {
      put(object, in.readAllBytes(), null);
      return;
    }
    UploadWatchdog watch = new UploadWatchdog(timeout);
    send(
        object,
        watch,
        () -> {
          Storage.Objects.Insert insert =
              objects.insert(
                  object.bucket(),
                  new StorageObject().setName(object.key()),
                  watch.content(() -> in, size, false));
          insert.getMediaHttpUploader().setChunkSize(CHUNK_BYTES);
          return insert.setDisableGZipContent(true).execute();
        });
  }

  private void put(ObjectAddress object, byte[] bytes, @Nullable Long ifGeneration)
      throws IOException {
    UploadWatchdog watch = new UploadWatchdog(timeout);
    send(
        object,
        watch,
        () -> {
          Storage.Objects.Insert insert =
              objects
                  .insert(
                      object.bucket(),
                      null,
                      watch.content(() -> new ByteArrayInputStream(bytes), bytes.length, true))
                  .setName(object.key())
                  .setIfGenerationMatch(ifGeneration);
          insert.getMediaHttpUploader().setDirectUploadEnabled(true);
          return insert.setDisableGZipContent(true).execute();
        });
  }

  @Override
  public boolean createIfAbsent(ObjectAddress object, byte[] contents) throws IOException {
    try {
      put(object, contents, 0L);
      return true;
    } catch (FileChangedException e) {
      return false;
    }
  }

  @Override
  public void copy(ObjectAddress from, long size, ObjectAddress to) throws IOException {
    call(
        to,
        () -> {
          RewriteResponse step = new RewriteResponse().setDone(false);
          while (!step.getDone()) {
            step =
                objects
                    .rewrite(from.bucket(), from.key(), to.bucket(), to.key(), null)
                    .setRewriteToken(step.getRewriteToken())
                    .setDisableGZipContent(true)
                    .execute();
          }
          return step;
        });
  }

  @Override
  public void delete(ObjectAddress object) throws IOException {
    try {
      call(object, () -> objects.delete(object.bucket(), object.key()).execute());
    } catch (NoSuchFileException gone) {
      // That is what was wanted.
    }
  }

  private static void send(ObjectAddress object, UploadWatchdog watch, Call<StorageObject> upload)
      throws IOException {
    call(object, () -> watch.run(upload));
  }

  private static <T> T call(ObjectAddress object, Call<T> call) throws IOException {
    try {
      return call.make();
    } catch (HttpResponseException e) {
      int status = e.getStatusCode();
      String why =
          "status "
              + status
              + (e instanceof GoogleJsonResponseException json && json.getDetails() != null
                  ? ": " + json.getDetails().getMessage()
                  : "");
      switch (status) {
        case 404 -> throw new NoSuchFileException(object.toString());
        case 412, 416 -> throw new FileChangedException(object.toString());
        case 401, 403 ->
            throw ObjectClient.refused(
                    object,
                    why,
                    "check 'auth', and that the account may list, get, create and delete objects"
                        + " there")
                .because(e);
        default ->
            throw (ObjectClient.isTransient(status)
                    ? ObjectClient.unavailable(object, why)
                    : ObjectClient.refused(object, why, "check 'root' and 'endpoint'"))
                .because(e);
      }
    } catch (IOException e) {
      String why = Problem.reason(e).lines().findFirst().orElse("");
      if (e instanceof Retryable signIn && !signIn.isRetryable()) {
        throw ObjectClient.refused(object, why, "check that the key or the login is still valid")
            .because(e);
      } else if (e instanceof SSLHandshakeException || why.contains("SSL message")) {
        throw ObjectClient.refused(
                object,
                why,
                "start 'endpoint' with http:// if the server has no TLS, or else have Java trust"
                    + " its certificate")
            .because(e);
      }
      throw ObjectClient.unavailable(object, why).because(e);
    }
  }
}
