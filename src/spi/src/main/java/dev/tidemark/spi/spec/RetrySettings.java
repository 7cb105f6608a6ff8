package dev.tidemark.spi.spec;

import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** How many times to try after a transient error, and how long to wait between the attempts. */
public record RetrySettings(int maxAttempts, Duration baseDelay, Duration maxDelay)
    implements Serializable {
  private static final Option<Integer> MAX_ATTEMPTS =
      Option.of("max_attempts", OptionType.number(1, 100), "The first try counts.").orElse(3);
  private static final Option<Duration> BASE_DELAY =
      Option.of("base_delay", OptionType.DURATION, "The first wait. Each later one doubles.")
          .orElse(Duration.ofSeconds(1));
  private static final Option<Duration> MAX_DELAY =
      Option.of("max_delay", OptionType.DURATION, "The longest wait.")
          .orElse(Duration.ofSeconds(30));

  public static final List<Option<?>> OPTIONS = List.of(MAX_ATTEMPTS, BASE_DELAY, MAX_DELAY);
  static final Option<Options> OPTION =
      Option.of(
          "retry",
          new OptionType<>(
              "a map",
              node -> Optional.of(Options.read(node.asMapping("retry"), OPTIONS, inert -> {}))),
          "What to do about transient errors.");

  /** A connection's own settings. */
  public static RetrySettings of(ConnectionSpec connection) {
    return of(connection, connection.options());
  }

  /** The wait after so many failed attempts. */
  public Duration delayAfter(int attempts) {
    Duration base = Collections.min(List.of(baseDelay, Duration.ofDays(1)));
    return Collections.min(List.of(base.multipliedBy(1L << Math.min(attempts - 1, 20)), maxDelay));
  }

  /**
   * Takes each setting from the read or the write if it is there, and otherwise from the
   * connection.
   */
  public static RetrySettings of(ConnectionSpec connection, Options side) {
    Map<String, Serializable> values = new HashMap<>();
    Stream.of(connection.options(), side)
        .forEach(options -> options.find(OPTION).ifPresent(retry -> values.putAll(retry.values())));
    Options merged = new Options(values, Map.of(), side.place());
    return new RetrySettings(
        merged.get(MAX_ATTEMPTS), merged.get(BASE_DELAY), merged.get(MAX_DELAY));
  }
}
