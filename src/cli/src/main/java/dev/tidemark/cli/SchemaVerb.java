package dev.tidemark.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.project.Extensions;
import dev.tidemark.project.ProjectSchemas;
import dev.tidemark.spi.problem.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "schema",
    description =
        "Writes JSON Schemas of the project files, with which editors complete and check them.")
final class SchemaVerb extends Verb {
  @Option(
      names = "--out",
      order = 1,
      paramLabel = "DIR",
      description = "Where to write them; schemas in the project if absent.")
  Optional<Path> out = Optional.empty();

  @Override
  int run(CommandContext context) {
    Path folder = out.orElse(project.resolve("schemas"));
    try {
      Files.createDirectories(folder);
      for (Map.Entry<String, JsonNode> schema :
          ProjectSchemas.all(Extensions.of(project)).entrySet()) {
        Files.writeString(
            folder.resolve(schema.getKey()), schema.getValue().toPrettyString() + "\n");
        context.terminal().print("Wrote " + folder.resolve(schema.getKey()) + ".");
      }
    } catch (IOException e) {
      throw usage(
              "cannot write the schemas: " + Problem.reason(e),
              "give --out a folder that you may write in")
          .because(e);
    }
    context
        .terminal()
        .print(
            "Name one in a file's first line, as in: # yaml-language-server:"
                + " $schema=schemas/connections.json");
    return 0;
  }
}
