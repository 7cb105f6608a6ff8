package dev.tidemark.project.init;

import static java.util.stream.Collectors.joining;

import dev.tidemark.project.Extensions;
import dev.tidemark.project.ProjectSettings;
import dev.tidemark.project.YamlReader;
import dev.tidemark.project.mirror.MirrorSpec;
import dev.tidemark.project.mirror.TableInventory;
import dev.tidemark.project.mirror.TablePattern;
import dev.tidemark.spi.SupportsChangeLog;
import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Writes a project that mirrors one database. If it fails, it writes nothing. */
public final class MirrorGenerator {
  private final GeneratedConnection source;
  private final GeneratedConnection target;
  private final Path folder;

  /** What was written. */
  public record Summary(int tables, List<String> passwordFiles) {}

  public MirrorGenerator(String from, Optional<Path> driverJar, String to, Path folder) {
    Extensions extensions = Extensions.of(folder);
    source = GeneratedConnection.ofSource(from, driverJar, extensions);
    target = GeneratedConnection.ofTarget(to, extensions);
    this.folder = folder.toAbsolutePath().normalize();
  }

  /** With no pattern, the mirror has the schemas that the URL names, or else every table. */
  public Summary write(List<String> given, boolean followsLog) throws IOException {
    if (followsLog && !(source.connector() instanceof SupportsChangeLog)) {
      throw TidemarkException.usage(
          "the connector " + Problem.quote(source.connector().name()) + " has no change log",
          "drop --cdc");
    }
    List<String> passwordFiles =
        Stream.of(source, target).flatMap(each -> each.passwordFile().stream()).toList();
    ProjectFileWriter.requireAbsent(
        Stream.concat(
                Stream.of(
                    GeneratedConnection.FILE, ProjectSettings.FILE, MirrorSpec.FILE, ".tidemark"),
                passwordFiles.stream())
            .map(folder::resolve)
            .toList());
    List<String> patterns =
        given.isEmpty()
            ? source.url().schemas().stream().map(schema -> schema + ".*").toList()
            : given;
    int tables = count(source.inspect(TableInventory::tables), patterns);
    try (ProjectFileWriter files = new ProjectFileWriter(folder)) {
      if (!passwordFiles.isEmpty()) {
        files.addLines(".gitignore", passwordFiles.stream().map(name -> "/" + name).toList());
      }
      files.write(GeneratedConnection.FILE, source.write(files) + "\n" + target.write(files));
      files.writeSettings(source.name());
      files.write(MirrorSpec.FILE, mirror(patterns, followsLog));
      files.keep();
    }
    return new Summary(tables, passwordFiles);
  }

  private int count(List<SupportsDiscovery.Table> tables, List<String> patterns) {
    String database = source.url().settings().getOrDefault("database", "main");
    Set<SupportsDiscovery.Table> chosen = new HashSet<>(patterns.isEmpty() ? tables : List.of());
    for (String text : patterns) {
      TablePattern pattern = new TablePattern(text, FileLine.of("--tables"));
      List<SupportsDiscovery.Table> matched =
          tables.stream()
              .filter(
                  table ->
                      pattern.matches(
                          table.schema().isEmpty() ? database : table.schema(), table.name()))
              .toList();
      if (matched.isEmpty()) {
        throw TidemarkException.usage(
            "the pattern " + Problem.quote(text) + " matches no table, so nothing was written",
            NameSuggestions.among(
                text, tables.stream().map(SupportsDiscovery.Table::entity).toList()));
      }
      chosen.addAll(matched);
    }
    if (chosen.isEmpty()) {
      throw new TidemarkException(
          ErrorCode.MISSING_ENTITY,
          "the database has no table, so nothing was written",
          "check the database in the URL, and the user's grants");
    }
    return chosen.size();
  }

  private String mirror(List<String> patterns, boolean followsLog) {
    StringJoiner lines = new StringJoiner("\n  ", source.name() + ":\n  ", "\n");
    lines.add("from: " + source.name()).add("to: " + target.name());
    if (!patterns.isEmpty()) {
      lines.add(
          patterns.stream()
              .distinct()
              .map(EnvironmentVariables::escape)
              .map(YamlReader::quote)
              .collect(joining(", ", "tables: [", "]")));
    }
    target.url().schemas().stream()
        .findFirst()
        .ifPresent(schema -> lines.add("name: " + YamlReader.quote(schema + ".{table}")));
    if (followsLog) {
      lines.add("read: { sync: { mode: cdc } }");
    }
    return lines.add("write: { schema_policy: evolve }").toString();
  }
}
