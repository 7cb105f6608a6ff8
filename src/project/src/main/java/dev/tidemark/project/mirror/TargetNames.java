package dev.tidemark.project.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.SupportsDiscovery;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Makes the names of targets, of their columns and of files from the names of a source. */
public final class TargetNames {
  private static final Pattern WINDOWS_DEVICE = Pattern.compile("con|prn|aux|nul|(com|lpt)\\d");
  private static final int LONGEST_SLUG = 80;

  /** PostgreSQL's limit of 63 bytes, less room for a suffix. */
  private static final int LONGEST_STEM = 58;

  private TargetNames() {}

  /**
   * The name of each table, with a number if another table of its schema differs only in letter
   * case.
   */
  public static List<String> distinctNames(List<SupportsDiscovery.Table> tables) {
    // A target with no schema goes into DuckDB's 'main'.
    return distinct(
        tables.stream().map(SupportsDiscovery.Table::name).toList(),
        index ->
            tables.get(index).inDefaultSchema()
                ? ""
                : tables.get(index).schema().replaceFirst("(?i)^main$", ""));
  }

  /**
   * Turns {@code OrderID} and {@code order id} into {@code order_id}. Letters of any script stay.
   */
  static String snakeCase(String name) {
    String snake =
        name.replaceAll("(?<=[\\p{Ll}\\p{N}])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})", "_")
            .replaceAll("^[^\\p{L}\\p{M}\\p{N}_]+|[^\\p{L}\\p{M}\\p{N}_]+$", "")
            .replaceAll("_?[^\\p{L}\\p{M}\\p{N}_]+_?", "_")
            .toLowerCase(Locale.ROOT);
    return snake.isEmpty() ? name : snake;
  }

  /** A name in lower-case ASCII letters, digits and underscores. */
  public static String slug(String name, String fallback) {
    String slug =
        Normalizer.normalize(name, Normalizer.Form.NFKD)
            .replaceAll("\\p{M}", "")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "_")
            .replaceAll("^_|_$", "");
    if (slug.isEmpty() || WINDOWS_DEVICE.matcher(slug).matches()) {
      return slug.isEmpty() ? fallback : slug + "_" + fallback;
    }
    return slug.substring(0, Math.min(slug.length(), LONGEST_SLUG));
  }

  /**
   * Makes names unique within their scope, ignoring letter case, by adding a number. Of names that
   * clash, one in lower case keeps its name. No numbered name is the same as an existing one.
   */
  public static List<String> distinct(List<String> names, IntFunction<String> scope) {
    BiFunction<Integer, String, String> key =
        (index, name) -> (scope.apply(index) + "\0" + name).toLowerCase(Locale.ROOT);
    Set<String> taken = new HashSet<>();
    List<Integer> clashing = new ArrayList<>();
    IntStream.range(0, names.size())
        .boxed()
        .sorted(
            Comparator.comparing(
                index ->
                    !key.apply(index, names.get(index))
                        .equals(scope.apply(index) + "\0" + names.get(index))))
        .forEachOrdered(
            index -> {
              if (!taken.add(key.apply(index, names.get(index)))) {
                clashing.add(index);
              }
            });
    List<String> distinct = new ArrayList<>(names);
    for (int index : clashing) {
      String stem = names.get(index);
      while (stem.getBytes(UTF_8).length > LONGEST_STEM) {
        stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
      }
      int number = 2;
      while (!taken.add(key.apply(index, stem + "_" + number))) {
        number++;
      }
      distinct.set(index, stem + "_" + number);
    }
    return distinct;
  }
}
