package dev.tidemark.engine.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.job.JobRequest;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.EntityState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Imports the watermarks that the tool pz left in a project. Its files are never changed. */
final class PzStateImporter {
  private static final String WATERMARKS = ".pz/state/watermarks.json";
  private static final String TOKENS = ".pz/state/sync-state.json";

  private PzStateImporter() {}

  /** Returns pz's watermarks, by key, for the entities of a flow that have no state record. */
  static Map<String, JobRequest.ImportedWatermark> watermarks(
      Path project, Flow flow, List<EntityState> states) {
    Map<String, JobRequest.ImportedWatermark> found = new HashMap<>();
    for (int i = 0; i < flow.inputs().size(); i++) {
      String key = states.get(i).key();
      if (flow.inputs().get(i).isIncremental() && !states.get(i).exists()) {
        find(project, key).ifPresent(watermark -> found.put(key, watermark));
      }
    }
    return found;
  }

  private static Optional<JobRequest.ImportedWatermark> find(Path project, String key) {
    if (section(project, TOKENS, "syncState", key).has(key)) {
      throw unusable(
          TOKENS,
          "pz holds a change log position for " + key + ", which cannot become a watermark",
          key);
    }
    JsonNode entry = section(project, WATERMARKS, "watermarks", key).get(key);
    if (entry == null) {
      return Optional.empty();
    }
    if (!entry.path("cursor").isTextual() || !entry.path("value").isTextual()) {
      throw unusable(WATERMARKS, "pz's watermark for " + key + " has no cursor or no value", key);
    }
    String cursor = entry.path("cursor").asText();
    String value = entry.path("value").asText();
    return Optional.of(new JobRequest.ImportedWatermark(cursor, value, FileLine.of(WATERMARKS)));
  }

  private static JsonNode section(Path project, String file, String name, String key) {
    if (Files.notExists(project.resolve(file))) {
      return JsonNodeFactory.instance.objectNode();
    }
    try {
      JsonNode section = new ObjectMapper().readTree(project.resolve(file).toFile()).path(name);
      if (!section.isObject()) {
        throw new IOException("it has no " + name);
      }
      return section;
    } catch (IOException e) {
      throw unusable(file, "pz's state is damaged or cannot be read", key).because(e);
    }
  }

  private static TidemarkException unusable(String file, String what, String key) {
    return new TidemarkException(
        ErrorCode.UNREADABLE_STATE,
        what,
        FileLine.of(file),
        "go on from a value with "
            + Problem.command("state", "set", key, "--value", "V")
            + ", or load everything again with "
            + Problem.command("reset", key));
  }
}
