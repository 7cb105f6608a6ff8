package dev.tidemark.spi.problem;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Collects errors, so that a project's are reported together. */
public final class ProblemCollector {
  private final Set<Problem> found = new LinkedHashSet<>();

  public void add(Problem problem) {
    found.add(problem);
  }

  public void add(ErrorCode code, String what, @Nullable FileLine place, String fix) {
    add(new Problem(code, what, place, fix));
  }

  /** Runs a step, and keeps its problems in place of its result if it has any. */
  public <T> Optional<T> attempt(Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (TidemarkException e) {
      found.addAll(e.problems());
      return Optional.empty();
    }
  }

  /** Runs a check, and keeps its problems. */
  public void check(Runnable step) {
    try {
      step.run();
    } catch (TidemarkException e) {
      found.addAll(e.problems());
    }
  }

  public void throwIfAny() {
    if (!found.isEmpty()) {
      throw new TidemarkException(List.copyOf(found));
    }
  }
}
