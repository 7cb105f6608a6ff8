package dev.tidemark.cli.output;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.SecretMask;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The standard streams. Control characters are escaped, so data cannot send commands to a terminal.
 */
public final class Terminal {
  private static final Pattern CONTROL =
      Pattern.compile("[\\p{Cc}\\u2028\\u2029\\u202A-\\u202E\\u2066-\\u2069]");
  private static final String ERASE_LINE = "\r\u001B[K";

  private final BufferedReader in;
  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean asks;
  private final boolean live;
  private final WarningDigest warnings = new WarningDigest();
  private volatile boolean asking;
  private boolean statusShown;

  /**
   * @param asks whether a person can answer a question
   * @param live whether standard error can redraw a line
   */
  public Terminal(BufferedReader in, PrintWriter out, PrintWriter err, boolean asks, boolean live) {
    this.in = in;
    this.out = out;
    this.err = err;
    this.asks = asks;
    this.live = live;
  }

  /** Spells control characters as JSON does, so that a line of JSON stays valid. */
  private static String safe(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(match -> "\\\\u" + HexFormat.of().toHexDigits(match.group().charAt(0)));
  }

  /** Prints a line of a result. */
  public synchronized void print(String line) {
    status("");
    out.println(safe(line));
  }

  public WarningDigest warnings() {
    return warnings;
  }

  public synchronized void report(Problem problem) {
    if (!warnings.takes(problem)) {
      show(problem);
    }
  }

  private void show(Problem problem) {
    status("");
    err.println(safe(problem.toString()));
  }

  /** Prints a stack trace, whose messages may quote data. */
  public synchronized void trace(Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    status("");
    trace.toString().lines().forEach(line -> err.println(safeBetweenTabs(line)));
  }

  /** A line of a log or of a stack trace keeps its tabs. */
  static String safeBetweenTabs(String line) {
    return Stream.of(SecretMask.apply(line).split("\t", -1))
        .map(Terminal::safe)
        .collect(joining("\t"));
  }

  /** Shows a line until the next one replaces it. An empty one only clears the last. */
  public synchronized void status(String line) {
    if (warnings.isOverdue()) {
      flush();
    }
    if (live && (statusShown || !line.isEmpty())) {
      // A line that wrapped could not be erased, so the terminal is told to cut it.
      err.print(ERASE_LINE + (line.isEmpty() ? "" : "\u001B[?7l" + safe(line) + "\u001B[?7h"));
      err.flush();
      statusShown = !line.isEmpty();
    }
  }

  /** Returns only if the user says yes. */
  public void confirm(String question) {
    flush();
    if (!asks) {
      throw new TidemarkException(
          ErrorCode.USAGE, "this changes state, and there is no terminal to ask on", "add --yes");
    }
    err.print(safe(question) + " [y/N] ");
    err.flush();
    asking = true;
    try {
      if (!requireNonNullElse(in.readLine(), "").strip().matches("(?i)y|yes")) {
        throw new TidemarkException(
            ErrorCode.CANCELLED, "nothing was changed", "answer y to go ahead");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      asking = false;
    }
  }

  public boolean isAsking() {
    return asking;
  }

  public PrintWriter out() {
    return out;
  }

  public PrintWriter err() {
    return err;
  }

  /** Also prints the warnings that were held back. */
  public synchronized void flush() {
    warnings.release().forEach(this::show);
    out.flush();
    err.flush();
  }
}
