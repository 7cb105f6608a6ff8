package dev.tidemark.project.init;

import dev.tidemark.project.Extensions;
import dev.tidemark.project.ProjectLoader;
import dev.tidemark.project.ProjectSettings;
import dev.tidemark.project.YamlReader;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.TableName;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Writes a project with a pipeline for every table of a database. If it fails, it writes nothing.
 */
public final class ProjectGenerator {
  public static final String TARGET_FILE = "target.duckdb";

  private static final String TARGET = "target";
  private static final String CONNECTIONS = "connections.yml";
  private static final String TARGET_SETTINGS =
      """

      # The tables are copied here. For another database, put its settings in place of these, such as:
      #   connector: postgres
      #   host: warehouse.example.com
      #   database: warehouse
      #   user: loader
      #   password: ${WAREHOUSE_PASSWORD}
      target:
        connector: duckdb
        path: target.duckdb
      """;

  /** What was written. {@code renamed} has the targets that could not keep their table's name. */
  public record Summary(
      int merged,
      int replaced,
      Map<String, String> renamed,
      Optional<String> passwordFile,
      List<Problem> warnings) {}

  private record ParsedUrl(ConnectorFactory connector, SupportsDiscovery.UrlSettings settings) {}

  private final Extensions extensions;
  private final ConnectorFactory connector;
  private final SupportsDiscovery.UrlSettings url;
  private final Path folder;
  private final String source;

  public ProjectGenerator(String url, Optional<Path> driverJar, Path folder) {
    extensions = Extensions.of(folder);
    ParsedUrl parsed = parse(url, driverJar);
    connector = parsed.connector();
    this.url = parsed.settings();
    this.folder = folder.toAbsolutePath().normalize();
    Map<String, String> settings = this.url.settings();
    String file = settings.getOrDefault("path", "").replaceAll(".*[/\\\\]|\\.\\w*$", "");
    String name = TableCopyPlan.slug(settings.getOrDefault("database", file), "db");
    source = name.matches(TARGET + "|null") ? "db" : name;
  }

  private ParsedUrl parse(String text, Optional<Path> driverJar) {
    List<String> prefixes = new ArrayList<>();
    for (ConnectorFactory each : extensions.connectors()) {
      if (each instanceof SupportsDiscovery urls) {
        Optional<SupportsDiscovery.UrlSettings> settings =
            driverJar.isPresent() ? urls.parseUrl(text, driverJar.get()) : urls.parseUrl(text);
        if (settings.isPresent()) {
          return new ParsedUrl(each, settings.get());
        }
        prefixes.addAll(urls.urlPrefixes());
      }
    }
    throw TidemarkException.usage(
        "the URL of --from is not for a database that has a connector of its own",
        "begin it with one of " + String.join(", ", prefixes) + ", or add --driver-jar FILE");
  }

  /** {@code progress} hears of each table that is looked at, and may throw to stop. */
  public Summary write(Consumer<String> progress) throws IOException {
    ProjectFileWriter.requireAbsent(
        Stream.concat(
                Stream.of(CONNECTIONS, ProjectSettings.FILE, "pipelines", ".tidemark", TARGET_FILE),
                passwordFile().stream())
            .map(folder::resolve)
            .toList());
    List<TableCopyPlan> tables;
    List<Problem> warnings;
    // The tables are read with the very settings that the project will have.
    try (ProjectFileWriter draft = ProjectFileWriter.inTemporaryFolder()) {
      writeConnections(draft);
      TableInventory inventory =
          new TableInventory(
              connector, ProjectLoader.loadConnection(draft.folder(), source, extensions));
      tables = TableCopyPlan.of(inventory.describe(url.schemas(), progress));
      warnings = inventory.warnings();
    } catch (TidemarkException e) {
      throw new TidemarkException(e.problems().stream().map(ProjectGenerator::ofUrl).toList())
          .because(e);
    }
    if (tables.isEmpty()) {
      Problem none =
          new Problem(
              ErrorCode.MISSING_ENTITY,
              "the database has no table that this user can read, so nothing was written",
              "check the database in the URL, and the user's grants");
      throw new TidemarkException(Stream.concat(Stream.of(none), warnings.stream()).toList());
    }
    writeProject(tables);
    int merged = (int) tables.stream().filter(table -> table.cursor().isPresent()).count();
    Map<String, String> renamed = new LinkedHashMap<>();
    for (TableCopyPlan table : tables) {
      if (!table
          .target()
          .equals(new TableName(table.table().schema(), table.table().name()).entity())) {
        renamed.put(table.table().entity(), table.target());
      }
    }
    return new Summary(merged, tables.size() - merged, renamed, passwordFile(), warnings);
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

  private void writeProject(List<TableCopyPlan> tables) throws IOException {
    try (ProjectFileWriter files = new ProjectFileWriter(folder)) {
      files.addLines(
          ".gitignore",
          Stream.concat(passwordFile().stream(), Stream.of(TARGET_FILE + "*"))
              .map(name -> "/" + name)
              .toList());
      writeConnections(files);
      files.write(
          ProjectSettings.FILE,
          "name: "
              + YamlReader.quote(TableCopyPlan.slug(String.valueOf(folder.getFileName()), source))
              + "\n");
      for (TableCopyPlan table : tables) {
        files.write("pipelines/" + table.pipeline() + ".sql", table.sql(source, TARGET));
      }
      files.keep();
    }
  }

  private Optional<String> passwordFile() {
    return url.password().matches("(\\$\\{\\w+})?")
        ? Optional.empty()
        : Optional.of(source + ".password");
  }

  private void writeConnections(ProjectFileWriter files) throws IOException {
    StringBuilder text = new StringBuilder(source + ":\n  connector: " + connector.name() + "\n");
    String inside = EnvironmentVariables.escape(files.folder() + File.separator);
    url.settings()
        .forEach(
            (setting, value) -> {
              // A file inside the project moves with the project.
              boolean moves = value.startsWith(inside);
              text.append(
                  "  "
                      + setting
                      + ": "
                      + YamlReader.quote(moves ? value.substring(inside.length()) : value)
                      + "\n");
            });
    if (passwordFile().isPresent()) {
      files.writeSecret(passwordFile().get(), url.password() + "\n");
      text.append(
          "  # Or take it from the environment, with password: ${"
              + source.toUpperCase(Locale.ROOT)
              + "_PASSWORD}\n");
      text.append("  password_file: " + passwordFile().get() + "\n");
    } else if (!url.password().isEmpty()) {
      text.append("  password: " + url.password() + "\n");
    }
    files.write(CONNECTIONS, text + TARGET_SETTINGS);
  }
}
