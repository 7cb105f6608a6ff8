package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import java.time.Duration;
import java.util.Optional;

/**
 * The time limits of a connection to a server. Zero means no limit.
 *
 * @param connect for the login
 * @param command for a statement, if the user has set a limit
 * @param lock for a lock that a write needs
 */
public record Timeouts(Duration connect, Optional<Duration> command, Duration lock) {
  public static final Option<Integer> LOCK =
      Option.of(
              "lock_timeout_seconds",
              OptionType.number(0, 2_000_000),
              "How long each attempt at a write waits for a lock. 0 waits for ever. A read waits as"
                  + " long as it must, and says for whom.")
          .orElse(20);

  /** For a database that runs inside this process. */
  static final Timeouts NONE = new Timeouts(Duration.ZERO, Optional.empty(), Duration.ZERO);

  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(90);

  /** The server ends a statement at the command timeout, and its error needs time to arrive. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  /** From the settings of a connection. {@code command} is its {@code command_timeout_seconds}. */
  public static Timeouts of(Options options, Option<Integer> command) {
    return new Timeouts(
        Duration.ofSeconds(options.get(ServerSettings.CONNECT_TIMEOUT)),
        options.find(command).map(Duration::ofSeconds),
        Duration.ofSeconds(options.get(LOCK)));
  }

  /** Returns how long a server may be silent while it is not seen working on our statement. */
  public Duration silenceLimit() {
    return deadline().filter(limit -> limit.compareTo(LONGEST_SILENCE) < 0).orElse(LONGEST_SILENCE);
  }

  /** How soon a statement must have been answered, if the user has set a limit. */
  Optional<Duration> deadline() {
    return command.filter(limit -> !limit.isZero()).map(GRACE::plus);
  }
}
