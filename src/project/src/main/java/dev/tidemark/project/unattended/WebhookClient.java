package dev.tidemark.project.unattended;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.Optional;

/** Posts messages to the URL of {@code notify.webhook}. */
final class WebhookClient {
  private static final int TIMEOUT_MILLIS = 5000;

  private WebhookClient() {}

  /** Returns why the message was not taken, in words that do not show the URL. */
  static Optional<String> post(URI url, JsonNode message) {
    // Java's HttpClient keeps a thread until it is garbage collected, and takes long to start.
    try {
      HttpURLConnection request = (HttpURLConnection) url.toURL().openConnection();
      try {
        request.setConnectTimeout(TIMEOUT_MILLIS);
        request.setReadTimeout(TIMEOUT_MILLIS);
        request.setInstanceFollowRedirects(false);
        request.setRequestProperty("Content-Type", "application/json; charset=utf-8");
        request.setDoOutput(true);
        byte[] body = message.toString().getBytes(UTF_8);
        // In this mode Java does not send the request again by itself.
        request.setFixedLengthStreamingMode(body.length);
        try (OutputStream out = request.getOutputStream()) {
          out.write(body);
        }
        int status = request.getResponseCode();
        return status / 100 == 2
            ? Optional.empty()
            : Optional.of("it answered with the status " + status);
      } finally {
        request.disconnect();
      }
    } catch (IOException e) {
      return Optional.of(
          e instanceof SocketTimeoutException
              ? "it did not answer in time"
              : "it cannot be reached (" + e.getClass().getSimpleName() + ")");
    }
  }
}
