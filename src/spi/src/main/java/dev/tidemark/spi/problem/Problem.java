package dev.tidemark.spi.problem;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An error or a warning: its cause, its place in the project or the data, and how to fix it. */
public record Problem(ErrorCode code, String what, @Nullable FileLine place, String fix)
    implements Serializable {
  private static final Pattern PLAIN_WORD = Pattern.compile("[\\p{L}\\p{N}_.:+/@-]+");

  private static final int SHOWN_CHARACTERS = 80;

  public static final Problem CANCELLED =
      new Problem(
          ErrorCode.CANCELLED, "the run was stopped", "run again to go on from the last commit");

  public Problem {
    what = SecretMask.apply(what);
    fix = SecretMask.apply(fix);
  }

  /** A problem that has no place in the project or in a file. */
  public Problem(ErrorCode code, String what, String fix) {
    this(code, what, null, fix);
  }

  public static Problem notSupported(String feature, @Nullable FileLine place, String fix) {
    return new Problem(
        ErrorCode.NOT_SUPPORTED, feature + " is not supported in this version", place, fix);
  }

  /** Quotes a name or a value for a message, cut short if it is long. */
  public static String quote(String value) {
    String text = SecretMask.apply(value);
    return "'"
        + (text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text)
        + "'";
  }

  /**
   * Quotes a command for a fix, with its words written so that a shell passes them on unchanged.
   */
  public static String command(String... words) {
    return Stream.of(words)
        .map(
            word ->
                PLAIN_WORD.matcher(word).matches()
                    ? word
                    : '"' + word.replaceAll("[\"$`\\\\]", "\\\\$0") + '"')
        .collect(joining(" ", "'tidemark ", "'"));
  }

  /** Says why a file operation failed, where the exception's own message is only a path. */
  public static String reason(IOException e) {
    if (e instanceof FileSystemException failure && failure.getReason() == null) {
      String why = "cannot be used";
      if (e instanceof NoSuchFileException) {
        why = "does not exist";
      } else if (e instanceof AccessDeniedException) {
        why = "may not be accessed";
      } else if (e instanceof FileAlreadyExistsException) {
        why = "is in the way";
      }
      return failure.getFile() + " " + why;
    }
    return requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
  }

  /** This problem, at {@code fallback} unless it has a place of its own. */
  public Problem orAt(FileLine fallback) {
    return place == null ? at(fallback) : this;
  }

  public Problem at(FileLine newPlace) {
    return new Problem(code, what, newPlace, fix);
  }

  /** The cause, place and fix, without the code. */
  public String message() {
    return what + (place == null ? "" : " (" + place + ")") + ". Fix: " + fix;
  }

  @Override
  public String toString() {
    return (code.exitCode() == 0 ? "warning " : "error ") + code.id() + ": " + message();
  }
}
