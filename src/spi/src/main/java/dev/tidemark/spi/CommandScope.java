package dev.tidemark.spi;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The time for which one command runs in this process. A connector may keep idle connections during
 * that time. A cluster's workers run no command, so they keep none.
 */
public final class CommandScope implements AutoCloseable {
  private static final Set<Runnable> CLEAN_UPS = new HashSet<>();
  private static int open;

  private CommandScope() {}

  /** Tidemark calls this when a command starts. Scopes may overlap. */
  public static synchronized CommandScope open() {
    open++;
    return new CommandScope();
  }

  /** Runs {@code cleanUp} once when the last scope closes. Returns false if no scope is open. */
  public static synchronized boolean atEnd(Runnable cleanUp) {
    if (open > 0) {
      CLEAN_UPS.add(cleanUp);
    }
    return open > 0;
  }

  @Override
  public void close() {
    List<Runnable> due;
    synchronized (CommandScope.class) {
      due = --open == 0 ? List.copyOf(CLEAN_UPS) : List.of();
      due.forEach(CLEAN_UPS::remove);
    }
    due.forEach(Runnable::run);
  }
}
