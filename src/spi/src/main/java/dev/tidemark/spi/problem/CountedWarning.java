package dev.tidemark.spi.problem;

import java.io.Serializable;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A warning about some number of rows, lines or files. A run adds up those that are alike, over all
 * its splits, and prints one.
 *
 * @param warning whose cause holds {@link #COUNT} where the number and its unit go
 * @param unit what is counted, in the singular; the plural adds an s
 */
public record CountedWarning(Problem warning, String unit, long count) implements Serializable {
  public static final String COUNT = "{count}";

  /**
   * Adds up the warnings that differ only in count and place. Each sum has the first one's place.
   */
  public static List<Problem> sum(Collection<CountedWarning> warnings) {
    Map<List<Object>, CountedWarning> sums = new LinkedHashMap<>();
    warnings.forEach(each -> each.addTo(sums));
    return sums.values().stream()
        .filter(each -> each.count > 0)
        .map(CountedWarning::toProblem)
        .toList();
  }

  /** Adds this count to the sum of the warnings that are like it. */
  public void addTo(Map<List<Object>, CountedWarning> sums) {
    sums.merge(
        List.of(warning.code(), warning.what(), unit),
        this,
        (first, next) -> new CountedWarning(first.warning, first.unit, first.count + next.count));
  }

  private Problem toProblem() {
    String amount = String.format(Locale.ROOT, "%,d %s%s", count, unit, count == 1 ? "" : "s");
    return new Problem(
        warning.code(), warning.what().replace(COUNT, amount), warning.place(), warning.fix());
  }
}
