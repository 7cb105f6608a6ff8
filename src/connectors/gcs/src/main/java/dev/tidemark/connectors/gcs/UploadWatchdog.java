package dev.tidemark.connectors.gcs;

import com.google.api.client.http.AbstractInputStreamContent;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * Fails an upload that makes no progress. A socket's timeout covers only reading, and a write that
 * is blocked inside {@code HttpURLConnection} cannot be interrupted. So the upload runs on its own
 * thread, which is abandoned until the operating system closes the connection.
 */
final class UploadWatchdog {
  private final Duration timeout;
  private volatile long lastProgress = System.nanoTime();
  private volatile boolean givenUp;

  UploadWatchdog(Duration timeout) {
    this.timeout = timeout;
  }

  /** Wraps the upload's body. Each read shows that the server has taken the earlier bytes. */
  AbstractInputStreamContent content(Supplier<InputStream> bytes, long length, boolean repeatable) {
    return new AbstractInputStreamContent("application/octet-stream") {
      @Override
      public long getLength() {
        return length;
      }

      @Override
      public boolean retrySupported() {
        return repeatable;
      }

      @Override
      public InputStream getInputStream() {
        return new FilterInputStream(bytes.get()) {
          @Override
          public int read(byte[] into, int start, int count) throws IOException {
            if (givenUp) {
              throw new InterruptedIOException("the upload was given up");
            }
            lastProgress = System.nanoTime();
            return super.read(into, start, count);
          }
        };
      }
    };
  }

  /** Waits for twice the timeout, so that the client can first repeat an unanswered request. */
  <T> T run(Callable<T> upload) throws IOException {
    FutureTask<T> task = new FutureTask<>(upload);
    Thread thread = new Thread(task, "tidemark-upload");
    thread.setDaemon(true);
    thread.start();
    try {
      while (true) {
        long seen = lastProgress;
        try {
          return task.get(seen + 2 * timeout.toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
          if (lastProgress == seen) {
            throw new SocketTimeoutException("Write timed out");
          }
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the upload was interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      } else if (e.getCause() instanceof Error failure) {
        throw failure;
      }
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    } finally {
      givenUp = true;
    }
  }
}
