package dev.tidemark.core.connector;

import java.time.Instant;
import java.util.Comparator;
import java.util.concurrent.TimeUnit;

/**
 * One file of a source, as it was when it was listed.
 *
 * @param name its path from the connection's root, or its whole path if it lies outside that
 * @param version what the store tells its contents by; empty if it has no such thing
 */
public record SourceFile(String name, long size, Instant modified, String version) {
  /** The order in which files apply. */
  public static final Comparator<SourceFile> ORDER =
      Comparator.comparing(SourceFile::modified).thenComparing(SourceFile::name);

  /** Its modified time, in microseconds since 1970. */
  public long micros() {
    return TimeUnit.SECONDS.toMicros(modified.getEpochSecond()) + modified.getNano() / 1000;
  }
}
