package dev.tidemark.testing.cli;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts the samples under {@code src/test/stored} in place. The README there describes them. */
public final class StoredSamples {
  public static final Path ROOT = repository().resolve("src/cli-testing/src/test/stored");

  private static final Pattern PLACEHOLDER = Pattern.compile("@\\{([^}]+)}");

  /** The id and the contents of a row of {@code tidemark_chunks} that holds a log position. */
  private static final Pattern CHUNK_WITH_POSITION =
      Pattern.compile("tidemark_chunks.*?'(\\p{XDigit}{12})', N?'(.*@\\{position.*)'\\);");

  private StoredSamples() {}

  /** Tests run in the folder of their own module, which is at some depth below the repository. */
  private static Path repository() {
    Path folder = Path.of("").toAbsolutePath();
    while (!Files.isDirectory(folder.resolve(".mvn"))) {
      folder = requireNonNull(folder.getParent(), "the tests must run inside the repository");
    }
    return folder;
  }

  public static void copy(Path sample, Path to) throws IOException {
    for (Path file : Folders.files(sample, "")) {
      Path copy = to.resolve(sample.relativize(file));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy);
    }
  }

  /** Gives a file the modified time that a sample has on record, which Git does not keep. */
  public static void setModified(Path file, int day) throws IOException {
    Files.setLastModifiedTime(file, FileTime.from(january(day)));
  }

  public static Instant january(int day) {
    return Instant.parse("2024-01-01T00:00:00Z").plusSeconds((day - 1) * 86_400L);
  }

  /** Runs a dump, with a value in place of each placeholder such as {@code @{port}}. */
  public static void restore(Path dump, Map<String, String> values, Sql database) {
    String sample = Folders.read(dump);
    String text = fill(sample, values);
    // A chunk's id is the digest of its contents, so the id changes with the position in it.
    for (Matcher chunk = CHUNK_WITH_POSITION.matcher(sample); chunk.find(); ) {
      text = text.replace(chunk.group(1), Identifiers.digest(fill(chunk.group(2), values)));
    }
    database.execute(text.split(";\n"));
  }

  private static String fill(String text, Map<String, String> values) {
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(
            name ->
                Matcher.quoteReplacement(requireNonNull(values.get(name.group(1)), name.group())));
  }
}
