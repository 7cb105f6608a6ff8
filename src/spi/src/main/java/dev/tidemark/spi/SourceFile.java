package dev.tidemark.spi;

import java.time.Instant;
import java.util.Comparator;
import java.util.concurrent.TimeUnit;

/**
 * One file of a source, as it was when it was listed.
 *
 * @param name its path from the connection's root, or its whole path if it lies outside that
 * @param version the store's id for these contents, such as an ETag; empty if it has none
 * @param updated when it or its metadata last changed, which says nothing about its contents
 */
public record SourceFile(
    String name, long size, Instant modified, String version, Instant updated) {
  /** The order in which files apply. */
  public static final Comparator<SourceFile> ORDER =
      Comparator.comparing(SourceFile::modified).thenComparing(SourceFile::name);

  public SourceFile(String name, long size, Instant modified, String version) {
    this(name, size, modified, version, modified);
  }

  /** The same file, as it was before any change to its metadata. */
  public SourceFile asWritten() {
    return new SourceFile(name, size, modified, version);
  }

  /** Its modified time, in microseconds since 1970. */
  public long micros() {
    return micros(modified);
  }

  /** Whether a time in microseconds lies from its modified time to its last update. */
  public boolean hasHadTimestamp(long time) {
    return micros() <= time && time <= micros(updated);
  }

  private static long micros(Instant time) {
    return TimeUnit.SECONDS.toMicros(time.getEpochSecond()) + time.getNano() / 1000;
  }
}
