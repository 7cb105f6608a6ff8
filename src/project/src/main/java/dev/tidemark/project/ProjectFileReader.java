package dev.tidemark.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.io.EncodingDetector;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** Reads the text of a project file of at most 1 MiB, in any encoding that editors use. */
public final class ProjectFileReader {
  private static final int MAX_BYTES = 1 << 20;

  /** A file's text, with LF for each line break, and whether its encoding is a guess. */
  private record Decoded(String text, boolean assumed) {}

  private ProjectFileReader() {}

  /** {@code name} is relative to {@code directory}. */
  public static String read(Path directory, String name) {
    try {
      return text(directory.resolve(name));
    } catch (IOException e) {
      throw new TidemarkException(
          ErrorCode.UNREADABLE_PROJECT,
          "cannot read the file: " + Problem.reason(e),
          FileLine.of(name),
          e instanceof FileSystemException
              ? "check the file and its permissions"
              : "save it as UTF-8 text of at most 1 MiB");
    }
  }

  /** Reads UTF-8, UTF-16 or else Windows-1252. Errors never quote the file's contents. */
  public static String text(Path file) throws IOException {
    return decode(file).text();
  }

  /** Returns a warning if the file is read as Windows-1252. */
  public static Optional<Problem> warning(Path directory, String name) {
    try {
      String what = "the file is not UTF-8, and was read as Windows-1252";
      Problem warning =
          new Problem(ErrorCode.ASSUMED_ENCODING, what, FileLine.of(name), "save it as UTF-8");
      return decode(directory.resolve(name)).assumed() ? Optional.of(warning) : Optional.empty();
    } catch (IOException reportedWhenRead) {
      return Optional.empty();
    }
  }

  private static Decoded decode(Path file) throws IOException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    }
    if (bytes.length > MAX_BYTES) {
      throw new IOException("it is larger than the limit of 1 MiB");
    }
    try {
      // By YAML's rule, the first character alone shows UTF-16 that has no byte order mark.
      Optional<Charset> detected = EncodingDetector.detect(bytes, 2, Optional.empty());
      boolean assumed =
          detected.isEmpty() && !Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
      Charset charset = assumed ? Charset.forName("windows-1252") : detected.orElse(UTF_8);
      String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      if (text.indexOf('\0') >= 0 || charset.name().equals("UTF-32")) {
        throw new CharacterCodingException();
      }
      return new Decoded(text.replaceFirst("^\uFEFF+", "").replaceAll("\r\n?", "\n"), assumed);
    } catch (CharacterCodingException e) {
      throw new IOException("it is not text in UTF-8, UTF-16 or Windows-1252");
    }
  }
}
