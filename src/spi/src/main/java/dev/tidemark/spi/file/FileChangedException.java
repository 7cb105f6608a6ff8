package dev.tidemark.spi.file;

import java.io.IOException;

/** An object was replaced after it was listed. */
public final class FileChangedException extends IOException {
  private static final long serialVersionUID = 1;

  public FileChangedException(String path) {
    super(path + " changed while it was read");
  }
}
