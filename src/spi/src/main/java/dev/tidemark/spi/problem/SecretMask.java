package dev.tidemark.spi.problem;

import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Hides the values of {@code secret()} that this process has read. Every {@link Problem} is masked.
 */
public final class SecretMask {
  private static final String MASK = "***";

  /** Longest first, so that no part of a secret is left because it holds another. */
  private static final Set<String> VALUES =
      new ConcurrentSkipListSet<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));

  private SecretMask() {}

  public static void add(String secret) {
    if (!secret.isEmpty()) {
      VALUES.add(secret);
      VALUES.add(secret.replace("'", "''"));
    }
  }

  public static String apply(String text) {
    String masked = text;
    for (String secret : VALUES) {
      masked = masked.replace(secret, MASK);
    }
    return masked;
  }
}
