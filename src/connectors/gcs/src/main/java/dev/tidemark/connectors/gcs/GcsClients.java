package dev.tidemark.connectors.gcs;

import com.google.api.client.http.HttpBackOffIOExceptionHandler;
import com.google.api.client.http.HttpBackOffUnsuccessfulResponseHandler;
import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.HttpRequestInitializer;
import com.google.api.client.http.HttpUnsuccessfulResponseHandler;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.client.util.BackOff;
import com.google.api.client.util.ExponentialBackOff;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.StorageScopes;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import dev.tidemark.connectors.store.ObjectClient;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Configures Google's client. Only {@code adc} may ask the machine's metadata service. */
final class GcsClients {
  private static final int CONNECT_MILLIS = 10_000;

  /** Retries of a single request, so that a brief failure does not repeat a whole split. */
  private static final int RETRIES = 2;

  private static final int FIRST_WAIT_MILLIS = 100;

  private GcsClients() {}

  static Storage create(GcsConnector.Settings settings) {
    Optional<HttpCredentialsAdapter> credentials =
        credentials(settings)
            .map(found -> found.createScoped(StorageScopes.DEVSTORAGE_READ_WRITE))
            .map(HttpCredentialsAdapter::new);
    int readMillis = Math.toIntExact(settings.timeout().toMillis());
    HttpRequestInitializer initializer =
        request -> {
          if (credentials.isPresent()) {
            credentials.get().initialize(request);
          }
          request.setConnectTimeout(CONNECT_MILLIS).setReadTimeout(readMillis);
          addRetries(request.setLoggingEnabled(false));
        };
    Storage.Builder builder =
        new Storage.Builder(new NetHttpTransport(), GsonFactory.getDefaultInstance(), initializer)
            .setApplicationName("tidemark");
    if (settings.endpoint() != null) {
      builder.setRootUrl(settings.endpoint().toString().replaceFirst("(/storage/v1)?/*$", "/"));
    }
    return builder.build();
  }

  private static void addRetries(HttpRequest request) {
    HttpUnsuccessfulResponseHandler signIn = request.getUnsuccessfulResponseHandler();
    HttpUnsuccessfulResponseHandler wait =
        new HttpBackOffUnsuccessfulResponseHandler(backOff())
            .setBackOffRequired(response -> ObjectClient.isTransient(response.getStatusCode()));
    request
        .setNumberOfRetries(RETRIES)
        .setIOExceptionHandler(new HttpBackOffIOExceptionHandler(backOff()))
        .setUnsuccessfulResponseHandler(
            (sent, response, again) ->
                (signIn != null && signIn.handleResponse(sent, response, again))
                    || wait.handleResponse(sent, response, again));
  }

  private static BackOff backOff() {
    return new ExponentialBackOff.Builder().setInitialIntervalMillis(FIRST_WAIT_MILLIS).build();
  }

  private static Optional<GoogleCredentials> credentials(GcsConnector.Settings settings) {
    Path keyFile = settings.keyFile();
    if (keyFile != null) {
      try (InputStream key = Files.newInputStream(keyFile)) {
        return Optional.of(ServiceAccountCredentials.fromStream(key));
      } catch (IOException | IllegalArgumentException | ClassCastException e) {
        // The parser's message is not shown, because it may quote the key.
        String notAKey = keyFile + " is not a service account's JSON key";
        String why = e instanceof FileSystemException missing ? Problem.reason(missing) : notAKey;
        String fix = "check the path, which is relative to the project";
        throw new TidemarkException(
            ErrorCode.CONNECTION_FAILED, "cannot read 'key_file': " + why, fix);
      }
    }
    try {
      return settings.adc()
          ? Optional.of(GoogleCredentials.getApplicationDefault())
          : Optional.empty();
    } catch (IOException e) {
      throw new TidemarkException(
              ErrorCode.CONNECTION_FAILED,
              "found no credentials for Cloud Storage",
              "give the connection a 'key_file', set GOOGLE_APPLICATION_CREDENTIALS, or run gcloud"
                  + " auth application-default login")
          .because(e);
    }
  }
}
