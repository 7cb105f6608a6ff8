package dev.tidemark.project.init;

import static java.util.stream.Collectors.joining;

import dev.tidemark.project.Extensions;
import dev.tidemark.project.ProjectLoader;
import dev.tidemark.project.YamlReader;
import dev.tidemark.project.mirror.TableInventory;
import dev.tidemark.project.mirror.TargetNames;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** An entry of {@code connections.yml} that {@code init} makes from a URL. */
record GeneratedConnection(
    String name,
    ConnectorFactory connector,
    SupportsDiscovery.UrlSettings url,
    Extensions extensions) {
  static final String FILE = "connections.yml";
  static final String TARGET = "target";

  /**
   * For each kind of folder that {@code --to} takes, its connector and the setting for its path.
   */
  private static final Map<String, List<String>> FOLDERS =
      Map.of(
          "iceberg",
          List.of("iceberg", "warehouse"),
          "delta",
          List.of("delta", "root"),
          "parquet",
          List.of("localfiles", "root"));

  static GeneratedConnection ofSource(
      String text, Optional<Path> driverJar, Extensions extensions) {
    GeneratedConnection found =
        parse(text, driverJar, extensions)
            .orElseThrow(
                () ->
                    TidemarkException.usage(
                        "the URL of --from is not for a database that has a connector of its own",
                        "begin it with one of "
                            + prefixes(extensions)
                            + ", or add --driver-jar FILE"));
    Map<String, String> settings = found.url.settings();
    String file = settings.getOrDefault("path", "").replaceAll(".*[/\\\\]|\\.\\w*$", "");
    String name = TargetNames.slug(settings.getOrDefault("database", file), "db");
    return new GeneratedConnection(
        name.matches(TARGET + "|null") ? "db" : name, found.connector, found.url, extensions);
  }

  static GeneratedConnection ofTarget(String text, Extensions extensions) {
    String[] parts = text.split(":", 2);
    List<String> folder = FOLDERS.get(parts[0]);
    if (folder != null && parts.length == 2 && !parts[1].isBlank() && !parts[1].contains("://")) {
      String path =
          EnvironmentVariables.escape(Path.of(parts[1]).toAbsolutePath().normalize().toString());
      return new GeneratedConnection(
          TARGET,
          extensions.connector(folder.get(0)).orElseThrow(),
          new SupportsDiscovery.UrlSettings(Map.of(folder.get(1), path), "", List.of()),
          extensions);
    }
    Optional<GeneratedConnection> found;
    try {
      found = parse(text, Optional.empty(), extensions);
    } catch (TidemarkException e) {
      throw TidemarkException.usage(e.problem().what().replace("--from", "--to"), e.problem().fix())
          .because(e);
    }
    return found.orElseThrow(
        () ->
            TidemarkException.usage(
                "--to is neither a database's URL nor a local folder",
                "write iceberg:PATH, delta:PATH or parquet:PATH, or begin it with one of "
                    + prefixes(extensions)
                    + "; for a bucket, edit connections.yml afterwards"));
  }

  private static Optional<GeneratedConnection> parse(
      String text, Optional<Path> driverJar, Extensions extensions) {
    for (ConnectorFactory each : extensions.connectors()) {
      if (each instanceof SupportsDiscovery urls) {
        Optional<SupportsDiscovery.UrlSettings> settings =
            driverJar.isPresent() ? urls.parseUrl(text, driverJar.get()) : urls.parseUrl(text);
        if (settings.isPresent()) {
          return Optional.of(new GeneratedConnection(TARGET, each, settings.get(), extensions));
        }
      }
    }
    return Optional.empty();
  }

  private static String prefixes(Extensions extensions) {
    return extensions.connectors().stream()
        .flatMap(
            each ->
                each instanceof SupportsDiscovery urls
                    ? urls.urlPrefixes().stream()
                    : Stream.empty())
        .collect(joining(", "));
  }

  /** Looks at a source's tables, with the very settings that the project will have. */
  <T> T inspect(Function<TableInventory, T> look) throws IOException {
    try (ProjectFileWriter draft = ProjectFileWriter.inTemporaryFolder()) {
      draft.write(FILE, write(draft));
      try (TableInventory inventory =
          new TableInventory(
              connector, ProjectLoader.loadConnection(draft.folder(), name, extensions))) {
        return look.apply(inventory);
      }
    } catch (TidemarkException e) {
      throw new TidemarkException(e.problems().stream().map(GeneratedConnection::ofUrl).toList())
          .because(e);
    }
  }

  /** The user wrote a URL, and has no file that a place could point into. */
  private static Problem ofUrl(Problem problem) {
    String fix = problem.fix().replace(", which is relative to the project,", "");
    return new Problem(
        problem.code(),
        problem.what(),
        problem.place() == null ? null : FileLine.of("--from"),
        fix);
  }

  Optional<String> passwordFile() {
    return url.password().matches("(\\$\\{\\w+})?")
        ? Optional.empty()
        : Optional.of(name + ".password");
  }

  /** Writes the password's file if there is one, and returns the entry's text. */
  String write(ProjectFileWriter files) throws IOException {
    StringBuilder text = new StringBuilder(name + ":\n  connector: " + connector.name() + "\n");
    String inside = EnvironmentVariables.escape(files.folder() + File.separator);
    // A file inside the project moves with the project.
    url.settings()
        .forEach(
            (setting, value) ->
                text.append(
                    "  "
                        + setting
                        + ": "
                        + YamlReader.quote(
                            value.startsWith(inside) ? value.substring(inside.length()) : value)
                        + "\n"));
    if (passwordFile().isPresent()) {
      files.writeSecret(passwordFile().get(), url.password() + "\n");
      text.append(
          "  # Or take it from the environment, with password: ${"
              + name.toUpperCase(Locale.ROOT)
              + "_PASSWORD}\n");
      text.append("  password_file: " + passwordFile().get() + "\n");
    } else if (!url.password().isEmpty()) {
      text.append("  password: " + url.password() + "\n");
    }
    return text.toString();
  }
}
