package dev.tidemark.state.jdbc;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.state.StateStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A lease that is a lock on a file. The holder's name is in a second file, for others to read. */
final class FileLease implements StateStore.Lease {
  /** Closing any channel to a file releases its locks, so a locked file is never opened again. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private static final int MAX_ATTEMPTS = 1000;

  private final Path file;
  private final FileChannel channel;

  private FileLease(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  static StateStore.Lease take(Path folder, String key, String holder) {
    Path note = folder.resolve(Identifiers.digest(key) + ".holder");
    try {
      FileLease lease = tryTake(folder, key);
      if (lease == null) {
        throw StateStore.busy(key, Files.exists(note) ? Files.readString(note) : "");
      }
      try {
        Files.writeString(note, holder);
      } catch (IOException e) {
        lease.close();
        throw e;
      }
      return lease;
    } catch (IOException e) {
      throw new TidemarkException(
              ErrorCode.UNREADABLE_STATE,
              "cannot take the lease on " + key + ": " + Problem.reason(e),
              "check the free space and permissions of " + folder)
          .because(e);
    }
  }

  /** Waits for a lease that is only ever held for a moment. */
  static StateStore.Lease await(Path folder, String key) throws IOException {
    for (int i = 0; i < MAX_ATTEMPTS; i++) {
      FileLease lease = tryTake(folder, key);
      if (lease != null) {
        return lease;
      }
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
    throw new IOException("another run is still creating it");
  }

  private static @Nullable FileLease tryTake(Path folder, String key) throws IOException {
    Path file =
        Files.createDirectories(folder).toRealPath().resolve(Identifiers.digest(key) + ".lock");
    if (!HELD.add(file)) {
      return null;
    }
    FileLease lease = null;
    FileChannel channel = null;
    try {
      channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      lease = channel.tryLock() == null ? null : new FileLease(file, channel);
      return lease;
    } finally {
      if (lease == null) {
        if (channel != null) {
          channel.close();
        }
        HELD.remove(file);
      }
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      HELD.remove(file);
    }
  }
}
