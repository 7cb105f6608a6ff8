package dev.tidemark.pipelines.verify;

import static java.util.stream.Collectors.toMap;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.core.config.ConfigNode;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.connector.ConnectorFactory;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.WriteSpec;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;

/** Sinks as sources. */
final class Targets {
  private Targets() {}

  /** A full read of what a sink has written. */
  static ReadSpec of(WriteSpec write) {
    ConnectorFactory connector = Connectors.of(write.connection());
    FileLine place = write.place();
    Map<String, Serializable> values = new TreeMap<>();
    if (!connector.writesTables()) {
      values.put("format", write.options().values().getOrDefault("format", "parquet"));
      values.put("path", write.options().values().getOrDefault("path", write.entity()));
    }
    ReadSpec plain =
        ReadSpec.of(
            write.connection(),
            connector,
            write.entity(),
            ConfigNode.Mapping.empty(place),
            inert -> {});
    return new ReadSpec(
        write.connection(),
        write.entity(),
        new Options(
            values, values.keySet().stream().collect(toMap(name -> name, name -> place)), place),
        plain.sync());
  }
}
