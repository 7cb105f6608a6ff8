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
   * One warning for each set of remarks that differ only in their count and place. It has the first
   * one's place.
   */
  public static List<Problem> sum(Collection<CountedWarning> remarks) {
    Map<List<Object>, CountedWarning> sums = new LinkedHashMap<>();
    remarks.forEach(remark -> remark.addTo(sums));
    return sums.values().stream()
        .filter(remark -> remark.count > 0)
        .map(CountedWarning::toProblem)
        .toList();
  }

  /** Adds its count to the remark that is like it, if there is one. */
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
