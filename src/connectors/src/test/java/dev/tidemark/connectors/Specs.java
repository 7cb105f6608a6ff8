package dev.tidemark.connectors;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.connector.ScanRequest;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.SinkLoad;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.connector.StagingReceipt;
import dev.tidemark.core.connector.StagingWriter;
import dev.tidemark.core.problem.ProblemCollector;
import dev.tidemark.core.project.Project;
import dev.tidemark.core.project.ProjectLoader;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.RunIdentity;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Schema;
import dev.tidemark.testing.Folders;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads and writes of the entity {@code t}, from the lines of a project's files. */
record Specs(Path folder, String connection) {
  private Project load(String source, String sink) {
    Folders.write(folder.resolve("connections.yml"), "c: {" + connection + "}");
    Folders.write(
        folder.resolve("pipelines/p.sql"),
        "INSERT INTO {{ sink('c', 't'" + sink + ") }} FROM {{ source('c', 't'" + source + ") }}");
    ProblemCollector problems = new ProblemCollector();
    Project project =
        ProjectLoader.load(
            folder, Connectors.ALL, Map.of(), RunIdentity.start(Clock.systemUTC()), problems);
    problems.throwIfAny();
    return project;
  }

  /** Each option starts with a comma. */
  Source source(String options) {
    ReadSpec read = load(options, "").reads().values().iterator().next();
    return Connectors.of(read.connection()).source(read);
  }

  Sink sink(String options) {
    WriteSpec write = load("", options).pipelines().get(0).sinks().get(0);
    return Connectors.of(write.connection()).sink(write);
  }

  static SinkLoad load(
      int number, long epoch, Schema schema, SinkLoad.Merge merge, boolean empties) {
    return new SinkLoad(
        "20250101T000000000Z-abcdef-" + number, epoch, schema, merge, empties, null);
  }

  static StagingReceipt stage(Sink sink, SinkLoad load, int split, Batch batch) {
    sink.prepare(load);
    try (StagingWriter writer = sink.stage(load, split)) {
      writer.write(batch);
      return writer.finish();
    }
  }

  /** Every row of every split, as text. */
  static List<String> read(Source source, ScanRequest scan) {
    List<String> rows = new ArrayList<>();
    for (String split : source.divide(scan, 3, 3).splits()) {
      try (BatchReader reader = source.read(scan, split)) {
        reader.forEach(batch -> rows.addAll(Samples.text(batch)));
      }
    }
    return rows;
  }
}
