package dev.tidemark.spi.problem;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A failure that is explained to the user as one or more problems, with no stack trace. */
public final class TidemarkException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final List<Problem> problems;

  public TidemarkException(ErrorCode code, String what, @Nullable FileLine place, String fix) {
    this(new Problem(code, what, place, fix));
  }

  /** For a problem that has no place in the project or in a file. */
  public TidemarkException(ErrorCode code, String what, String fix) {
    this(new Problem(code, what, fix));
  }

  public TidemarkException(Problem problem) {
    this(List.of(problem));
  }

  public TidemarkException(List<Problem> problems) {
    super(problems.stream().map(Problem::toString).collect(joining("\n")));
    this.problems = List.copyOf(problems);
  }

  /** For a command line or a request that is wrong in itself. */
  public static TidemarkException usage(String what, String fix) {
    return new TidemarkException(ErrorCode.USAGE, what, fix);
  }

  /** Keeps the underlying failure for {@code --debug}. */
  public TidemarkException because(Throwable cause) {
    initCause(cause);
    return this;
  }

  public List<Problem> problems() {
    return problems;
  }

  /** The code that the command line exits with after this failure. */
  public int exitCode() {
    return problem().code().exitCode();
  }

  /** The first problem. */
  public Problem problem() {
    return problems.get(0);
  }

  /** Finds the explanation inside whatever a runner or a library wrapped it in. */
  public static Problem explain(Throwable thrown) {
    Throwable root = thrown;
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof TidemarkException known) {
        return known.problem();
      }
      root = cause;
    }
    return root instanceof OutOfMemoryError
        ? new Problem(
            ErrorCode.INTERNAL,
            "the JVM ran out of memory",
            "raise the heap, as in JAVA_OPTS=-Xmx2g, or lower engine.threads")
        : new Problem(
            ErrorCode.INTERNAL,
            "unexpected failure: " + root,
            "run again with --debug, and report what it prints");
  }
}
