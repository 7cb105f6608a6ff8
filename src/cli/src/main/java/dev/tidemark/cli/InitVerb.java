package dev.tidemark.cli;

import static java.util.Objects.requireNonNull;

import dev.tidemark.cli.output.DisplayFormat;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.project.init.MirrorGenerator;
import dev.tidemark.project.init.ProjectFileWriter;
import dev.tidemark.project.init.ProjectGenerator;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Writes a working project into a folder.")
final class InitVerb extends Verb {
  private static final List<String> TEMPLATES = List.of("quickstart", "lake", "postgres", "cdc");

  @Parameters(
      paramLabel = "DIR",
      arity = "0..1",
      description = "The folder. That of --project if absent.")
  Optional<Path> folder = Optional.empty();

  @Option(
      names = "--template",
      paramLabel = "NAME",
      description = "quickstart (the default) or lake, which need no server; postgres; or cdc.")
  Optional<String> template = Optional.empty();

  @Option(
      names = "--from",
      paramLabel = "JDBC_URL",
      description = "The database to copy. Without --to, it writes a pipeline for each table.")
  Optional<String> from = Optional.empty();

  @Option(
      names = "--to",
      paramLabel = "TARGET",
      description = "Writes a mirror into a JDBC URL, iceberg:PATH, delta:PATH or parquet:PATH.")
  Optional<String> to = Optional.empty();

  @Option(names = "--cdc", description = "The mirror follows the database's change log.")
  boolean cdc;

  @Option(
      names = "--tables",
      paramLabel = "PATTERN",
      split = ",",
      description = "The mirror's tables, such as 'public.*'. All if absent.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = "--driver-jar",
      paramLabel = "FILE",
      description = "The JDBC driver for --from, if the database has no connector of its own.")
  Optional<Path> driverJar = Optional.empty();

  @Override
  int run(CommandContext context) {
    if (folder
        .filter(name -> name.toString().matches("(?s)jdbc:.*|\\w\\w+:[/\\\\].*"))
        .isPresent()) {
      throw usage("a URL stands where the folder should", "write init DIR --from JDBC_URL");
    }
    if (from.isPresent() && template.isPresent()) {
      throw usage("both --from and --template are given", "keep one");
    }
    if (from.isEmpty() && driverJar.isPresent()) {
      throw usage("--driver-jar applies only with --from", "add --from JDBC_URL");
    }
    if (to.isPresent() ? from.isEmpty() : cdc || !tables.isEmpty()) {
      throw usage(
          "a mirror needs both --from and --to", "write init DIR --from JDBC_URL --to TARGET");
    }
    Path target = project.resolve(folder.orElse(Path.of("")));
    String shown = target.toString().isEmpty() ? "." : target.toString();
    try {
      String next =
          to.isPresent()
              ? mirror(context.terminal(), target, shown)
              : from.isPresent()
                  ? table(context, from.get(), target, shown)
                  : copy(context.terminal(), template.orElse("quickstart"), target, shown);
      context
          .terminal()
          .print(
              "Next: "
                  + next
                  + " --project "
                  + (shown.matches("[\\w./\\\\:-]+") ? shown : '"' + shown + '"'));
    } catch (IOException e) {
      throw usage(
              "cannot write the project: " + Problem.reason(e),
              "choose a folder that you may write in")
          .because(e);
    }
    return 0;
  }

  /** Returns what the user does next. */
  private String mirror(Terminal terminal, Path target, String shown) throws IOException {
    MirrorGenerator.Summary summary =
        new MirrorGenerator(from.orElseThrow(), driverJar, to.orElseThrow(), target)
            .write(tables, cdc);
    terminal.print(
        "Wrote a mirror of "
            + DisplayFormat.count(summary.tables(), "table")
            + " to "
            + shown
            + ".");
    summary
        .passwordFiles()
        .forEach(file -> terminal.print("A password is in " + file + ", which .gitignore lists."));
    return cdc ? "tidemark cdc setup, and then tidemark run, each with" : "tidemark run";
  }

  /** Returns what the user does next. */
  private String table(CommandContext context, String url, Path target, String shown)
      throws IOException {
    Terminal terminal = context.terminal();
    ProjectGenerator.Summary summary =
        new ProjectGenerator(url, driverJar, target)
            .write(
                table -> {
                  if (context.cancelled().getAsBoolean()) {
                    throw new TidemarkException(
                        ErrorCode.CANCELLED, "nothing was written", "run it again");
                  }
                  terminal.status("Looking at " + table);
                });
    summary.warnings().forEach(terminal::report);
    terminal.print(
        "Wrote a project for "
            + DisplayFormat.count(summary.merged() + summary.replaced(), "table")
            + " to "
            + shown
            + ": "
            + DisplayFormat.number(summary.merged())
            + " merged by a cursor, "
            + DisplayFormat.number(summary.replaced())
            + " replaced in full.");
    summary
        .renamed()
        .forEach(
            (table, name) ->
                terminal.print(
                    table + " is copied as " + name + ", since another table has a name like it."));
    summary
        .passwordFile()
        .ifPresent(
            file -> terminal.print("The password is in " + file + ", which .gitignore lists."));
    terminal.print(
        "The target is "
            + ProjectGenerator.TARGET_FILE
            + ". To load another database, name it in connections.yml.");
    return "tidemark run";
  }

  /** Returns what the user does next. */
  private static String copy(Terminal terminal, String template, Path target, String shown)
      throws IOException {
    if (!TEMPLATES.contains(template)) {
      throw usage(
          "there is no template " + Problem.quote(template),
          NameSuggestions.among(template, TEMPLATES));
    }
    URI source =
        URI.create(
            requireNonNull(InitVerb.class.getResource("templates/" + template + "/connections.yml"))
                .toString());
    FileSystem jar =
        source.getScheme().equals("jar") ? FileSystems.newFileSystem(source, Map.of()) : null;
    try (jar;
        ProjectFileWriter files = new ProjectFileWriter(target)) {
      Path root = requireNonNull(Path.of(source).getParent());
      List<String> names;
      try (Stream<Path> paths = Files.walk(root)) {
        names =
            paths
                .filter(Files::isRegularFile)
                .map(file -> root.relativize(file).toString())
                .sorted()
                .toList();
      }
      ProjectFileWriter.requireAbsent(names.stream().map(target::resolve).toList());
      for (String name : names) {
        files.write(name, Files.readString(root.resolve(name)));
      }
      files.keep();
    }
    terminal.print("Wrote the " + template + " project to " + shown + ".");
    return switch (template) {
      case "postgres" -> "edit connections.yml, then tidemark validate --connect";
      case "cdc" -> "edit connections.yml, then tidemark cdc setup";
      default -> "tidemark run";
    };
  }
}
