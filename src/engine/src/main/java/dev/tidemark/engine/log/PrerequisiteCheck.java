package dev.tidemark.engine.log;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Turns the missing prerequisites of a change log into one error. */
public final class PrerequisiteCheck {
  private PrerequisiteCheck() {}

  /** Refuses a table whose log cannot be read, and lists everything that is missing. */
  public static void require(ChangeLog log, ReadSpec table) {
    requireNone(log.missingPrerequisites(List.of(table)), table);
  }

  static void requireNone(List<Prerequisite> missing, ReadSpec table) {
    if (!missing.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.LOG_NOT_READY,
          "the change log of "
              + table.key()
              + " cannot be read: "
              + list(missing, Prerequisite::what),
          table.place(),
          list(missing, Prerequisite::fix));
    }
  }

  private static String list(List<Prerequisite> missing, Function<Prerequisite, String> part) {
    return missing.size() == 1
        ? part.apply(missing.get(0))
        : IntStream.range(0, missing.size())
            .mapToObj(i -> "(" + (i + 1) + ") " + part.apply(missing.get(i)))
            .collect(joining("; "));
  }
}
