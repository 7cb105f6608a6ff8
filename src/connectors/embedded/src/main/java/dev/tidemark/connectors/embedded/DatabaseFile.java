package dev.tidemark.connectors.embedded;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.io.StagedFile;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.nio.file.Files;
import java.nio.file.Path;

/** Locates the file of an embedded database, and explains a failure to open it. */
public record DatabaseFile(ConnectionSpec connection) {
  public static final Option<String> PATH =
      Option.of(
              "path",
              OptionType.PATH,
              "The database file, relative to the project. A sink creates it.")
          .required();

  public Path path() {
    return connection.resolve(connection.options().get(PATH));
  }

  public boolean exists() {
    return Files.exists(path());
  }

  /** Identifies the database. The result stays the same when the whole project is moved. */
  public String origin() {
    return connection.connector() + ":" + Path.of(connection.options().get(PATH)).normalize();
  }

  /** Returns the path, after creating its folder for a write or checking the file for a read. */
  public Path open(boolean toWrite) {
    if (toWrite) {
      StagedFile.createFolder(requireNonNull(path().getParent()));
    } else if (!exists()) {
      throw new TidemarkException(refused(ErrorCode.CONNECTION_FAILED, "it does not exist"));
    }
    return path();
  }

  public Problem refused(ErrorCode code, String reason) {
    String fix =
        code == ErrorCode.UNAVAILABLE
            ? "close the program that has it open, then run again"
            : "check 'path', which is relative to the project, and the file's permissions";
    return new Problem(
        code,
        Strings.format(
            "cannot open %s for connection %s: %s",
            path(), Problem.quote(connection.name()), reason),
        connection.options().placeOf(PATH),
        fix);
  }
}
