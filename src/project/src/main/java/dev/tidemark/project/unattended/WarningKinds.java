package dev.tidemark.project.unattended;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import java.util.Set;

/** Tells the warnings that describe a condition from those that report an event. */
public final class WarningKinds {
  /** These say that the run is waiting, or tell what became of the rows of one load. */
  private static final Set<ErrorCode> EVENTS =
      Set.of(
          ErrorCode.RETRYING,
          ErrorCode.WAITING,
          ErrorCode.RECOVERED,
          ErrorCode.ROWS_REJECTED,
          ErrorCode.LINES_SKIPPED,
          ErrorCode.READ_AS_NULL,
          ErrorCode.REPEATED_KEYS,
          ErrorCode.NOT_IN_LOG,
          ErrorCode.CHECK_WARNS);

  private WarningKinds() {}

  /** Whether a warning must be shown at once, and each time. */
  public static boolean isEvent(Problem warning) {
    return EVENTS.contains(warning.code());
  }
}
