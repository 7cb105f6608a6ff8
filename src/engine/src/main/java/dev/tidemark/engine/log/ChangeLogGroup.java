package dev.tidemark.engine.log;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.state.CommitIntent;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import java.util.List;
import java.util.stream.Stream;

/** The entities of a project that read one log, and so share its slot and each pass over it. */
public record ChangeLogGroup(Backends backends, List<ReadSpec> tables) {
  /** Those that share a log with this one, which comes first. */
  static ChangeLogGroup sharing(Backends backends, ProjectSpec project, ReadSpec table) {
    String name = nameOf(backends, table);
    Stream<ReadSpec> others =
        project.reads().values().stream()
            .filter(
                other ->
                    other.sync().mayFollowLog()
                        && !other.key().equals(table.key())
                        && other.connection().name().equals(table.connection().name())
                        && nameOf(backends, other).equals(name));
    return new ChangeLogGroup(backends, Stream.concat(Stream.of(table), others).toList());
  }

  /** Tells one log from every other of the project. */
  static String nameOf(Backends backends, ReadSpec table) {
    try (ChangeLog log = backends.log(table).orElseThrow()) {
      return table.connection().name() + "/" + log.name();
    }
  }

  /** Every position in a log that a record holds, in an open commit too. */
  public static List<ReadPosition> positionsOf(EntityState state) {
    CommitIntent intent = state.intent();
    return Stream.concat(
            Stream.of(state.committed()), Stream.ofNullable(intent).map(CommitIntent::next))
        .flatMap(progress -> progress.positions().stream())
        .filter(position -> position.log() != null)
        .distinct()
        .toList();
  }

  String name() {
    return nameOf(backends, tables.get(0));
  }

  ChangeLog open() {
    return backends.log(tables.get(0)).orElseThrow();
  }

  FailureContext failureContext() {
    return FailureContext.of(tables.get(0));
  }

  boolean has(EntityKey key) {
    return tables.stream().anyMatch(table -> table.key().equals(key));
  }
}
