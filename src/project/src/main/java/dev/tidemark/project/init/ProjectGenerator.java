package dev.tidemark.project.init;

import dev.tidemark.project.Extensions;
import dev.tidemark.project.ProjectSettings;
import dev.tidemark.project.mirror.SourceTable;
import dev.tidemark.project.mirror.TableInventory;
import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Writes a project with a pipeline for every table of a database. If it fails, it writes nothing.
 */
public final class ProjectGenerator {
  public static final String TARGET_FILE = "target.duckdb";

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

  private final Path folder;
  private final GeneratedConnection source;

  public ProjectGenerator(String url, Optional<Path> driverJar, Path folder) {
    this.folder = folder.toAbsolutePath().normalize();
    source = GeneratedConnection.ofSource(url, driverJar, Extensions.of(folder));
  }

  /** {@code progress} hears of each table that is looked at, and may throw to stop. */
  public Summary write(Consumer<String> progress) throws IOException {
    ProjectFileWriter.requireAbsent(
        Stream.concat(
                Stream.of(
                    GeneratedConnection.FILE,
                    ProjectSettings.FILE,
                    "pipelines",
                    ".tidemark",
                    TARGET_FILE),
                source.passwordFile().stream())
            .map(folder::resolve)
            .toList());
    List<Problem> warnings = new ArrayList<>();
    List<TableCopyPlan> tables =
        TableCopyPlan.of(source.inspect(inventory -> describe(inventory, progress, warnings)));
    if (tables.isEmpty()) {
      Problem none =
          new Problem(
              ErrorCode.MISSING_ENTITY,
              "the database has no table that this user can read, so nothing was written",
              "check the database in the URL, and the user's grants");
      throw new TidemarkException(Stream.concat(Stream.of(none), warnings.stream()).toList());
    }
    writeProject(tables);
    int merged = (int) tables.stream().filter(table -> table.table().cursor().isPresent()).count();
    Map<String, String> renamed = new LinkedHashMap<>();
    for (TableCopyPlan table : tables) {
      if (!table
          .target()
          .equals(new TableName(table.table().schema(), table.table().name()).entity())) {
        renamed.put(table.table().entity(), table.target());
      }
    }
    return new Summary(merged, tables.size() - merged, renamed, source.passwordFile(), warnings);
  }

  private void writeProject(List<TableCopyPlan> tables) throws IOException {
    try (ProjectFileWriter files = new ProjectFileWriter(folder)) {
      files.addLines(
          ".gitignore",
          Stream.concat(source.passwordFile().stream(), Stream.of(TARGET_FILE + "*"))
              .map(name -> "/" + name)
              .toList());
      files.write(GeneratedConnection.FILE, source.write(files) + TARGET_SETTINGS);
      files.writeSettings(source.name());
      for (TableCopyPlan table : tables) {
        files.write(
            "pipelines/" + table.pipeline() + ".sql",
            table.sql(source.name(), GeneratedConnection.TARGET));
      }
      files.keep();
    }
  }

  private List<SourceTable> describe(
      TableInventory inventory, Consumer<String> progress, List<Problem> warnings) {
    List<SourceTable> found = new ArrayList<>();
    List<String> schemas = source.url().schemas();
    for (SupportsDiscovery.Table table : inventory.tables()) {
      if (schemas.isEmpty() || schemas.contains(table.schema())) {
        progress.accept(table.entity());
        try {
          found.add(inventory.describe(table));
        } catch (TidemarkException e) {
          if (TableInventory.isOfServer(e)) {
            throw e;
          }
          warnings.add(
              new Problem(
                  ErrorCode.TABLES_LEFT_OUT,
                  "the table "
                      + Problem.quote(table.entity())
                      + " is left out: "
                      + e.problem().what(),
                  "if you need it, make it readable by this user and add a pipeline for it"));
        }
      }
    }
    return found;
  }
}
