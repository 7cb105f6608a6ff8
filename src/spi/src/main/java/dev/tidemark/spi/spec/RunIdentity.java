package dev.tidemark.spi.spec;

import java.io.Serializable;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;

/** What tells one run from every other. Ids sort by time, and are safe in file and table names. */
public record RunIdentity(String id, Instant startedAt) implements Serializable {
  /** Matches every id. */
  public static final String PATTERN = "\\d{8}T\\d{9}Z-[0-9a-f]{6}";

  public static RunIdentity start(Clock clock) {
    Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
    String time =
        DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssSSS'Z'", Locale.ROOT)
            .format(now.atOffset(ZoneOffset.UTC));
    return new RunIdentity(
        time + "-" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt()).substring(2),
        now);
  }
}
