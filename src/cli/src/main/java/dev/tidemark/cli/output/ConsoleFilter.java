package dev.tidemark.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;

/**
 * Escapes the control characters in what libraries print. Their logs, and the stack traces of their
 * threads, quote data and do not pass through {@link Terminal}.
 */
public final class ConsoleFilter extends OutputStream {
  private final OutputStream console;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();

  private ConsoleFilter(OutputStream console) {
    this.console = console;
  }

  /** Filters the standard streams of this JVM. A logger that has started keeps the old ones. */
  public static void install() {
    System.setOut(around(System.out));
    System.setErr(around(System.err));
  }

  private static PrintStream around(PrintStream console) {
    return new PrintStream(new ConsoleFilter(console), false, UTF_8);
  }

  @Override
  public synchronized void write(int next) throws IOException {
    if ((byte) next != '\n') {
      line.write(next);
      return;
    }
    String text = line.toString(UTF_8);
    print(
        text.endsWith("\r") ? text.substring(0, text.length() - 1) : text, System.lineSeparator());
  }

  @Override
  public synchronized void flush() throws IOException {
    print(line.toString(UTF_8), "");
  }

  private void print(String text, String end) throws IOException {
    line.reset();
    console.write((Terminal.safeBetweenTabs(text) + end).getBytes(UTF_8));
    console.flush();
  }
}
