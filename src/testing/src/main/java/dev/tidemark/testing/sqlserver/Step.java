package dev.tidemark.testing.sqlserver;

import java.util.List;
import java.util.Optional;

/** A parsed statement. */
interface Step {
  void run(Frame frame);

  /** The columns of the first result that it would give, found without running it. */
  default Optional<List<Term>> describe(Frame frame) {
    return Optional.empty();
  }
}
