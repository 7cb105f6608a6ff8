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
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The entities that read the same change log. They share its slot, and one read of the log. */
public record ChangeLogGroup(Backends backends, List<ReadSpec> tables) {
  /** Returns the group of a table. That table comes first in the group. */
  static ChangeLogGroup sharing(Backends backends, ProjectSpec project, ReadSpec table) {
    String name = nameOf(backends, table);
    List<ReadSpec> tables = new ArrayList<>(List.of(table));
    for (ReadSpec other : project.reads().values()) {
      if (other.sync().mayFollowLog()
          && !other.key().equals(table.key())
          && other.connection().name().equals(table.connection().name())
          && nameOf(backends, other).equals(name)) {
        tables.add(other);
      }
    }
    return new ChangeLogGroup(backends, tables);
  }

  /** A name for a table's log that is unique in the project. */
  static String nameOf(Backends backends, ReadSpec table) {
    try (ChangeLog log = backends.log(table).orElseThrow()) {
      return table.connection().name() + "/" + log.name();
    }
  }

  /** All log positions in a state record, including those of an open commit. */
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
