package dev.tidemark.spi.problem;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** The "did you mean" of an error. */
public final class NameSuggestions {
  private static final int LISTED = 20;

  /** Comparing two names takes time that grows with the square of their length. */
  private static final int LONGEST = 200;

  private NameSuggestions() {}

  /** A fix that names the nearest of {@code known}, or lists them if none is near. */
  public static String among(String wrong, Collection<String> known) {
    if (known.isEmpty()) {
      return "remove it, or declare it first";
    }
    return nearest(wrong, known)
        .orElseGet(
            () ->
                "use one of "
                    + known.stream().limit(LISTED).collect(joining(", "))
                    + (known.size() > LISTED ? ", ..." : ""));
  }

  /** "did you mean 'x'?", if one of {@code known} is a likely slip away. */
  public static Optional<String> nearest(String wrong, Collection<String> known) {
    if (wrong.length() > LONGEST) {
      return Optional.empty();
    }
    int allowed = Math.min(4, Math.max(2, wrong.length() / 3));
    return known.stream()
        .filter(name -> Math.abs(name.length() - wrong.length()) <= allowed)
        .filter(name -> distance(wrong, name) <= allowed)
        .min(Comparator.comparingInt(name -> distance(wrong, name)))
        .map(name -> "did you mean '" + name + "'?");
  }

  private static int distance(String left, String right) {
    int[] row = IntStream.rangeClosed(0, right.length()).toArray();
    for (int i = 1; i <= left.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j < row.length; j++) {
        int swap = diagonal + (left.regionMatches(true, i - 1, right, j - 1, 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(swap, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[right.length()];
  }
}
