package dev.tidemark.spi.problem;

import java.io.Serializable;

/** A line of a file, or the whole file when {@code line} is 0. */
public record FileLine(String file, long line) implements Serializable {
  public static FileLine of(String file) {
    return new FileLine(file, 0);
  }

  @Override
  public String toString() {
    return line == 0 ? file : file + ":" + line;
  }
}
