package dev.tidemark.engine.plan;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ReadSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps open the connections that hold the snapshots of one job, until its splits are read. */
public final class SnapshotHolder implements AutoCloseable {
  private final Backends backends;
  private final List<Source> holding = new ArrayList<>();

  public SnapshotHolder(Backends backends) {
    this.backends = backends;
  }

  /**
   * Call this after the cursor's bounds or the log's position were read. An earlier snapshot would
   * lack rows that the new watermark covers.
   */
  synchronized Optional<String> export(ReadSpec read) {
    Source source = backends.source(read);
    holding.add(source);
    return source.exportSnapshot();
  }

  /**
   * Reads the tables of a commit group in one snapshot for each connection, so that no child is
   * read without its parent. Call this after every source is planned.
   */
  List<ReadPlan> shareInCommitGroups(Flow flow, List<ReadPlan> plans) {
    Map<String, Optional<String>> byConnection = new HashMap<>();
    List<ReadPlan> shared = new ArrayList<>();
    for (ReadPlan plan : plans) {
      ReadSpec read = plan.input().read();
      boolean joins =
          flow.feedsCommitGroup(plan.input())
              && read.connection().has(Capability.SHARED_SNAPSHOTS)
              && !read.options().has(ReadSpec.QUERY)
              && !(plan.increment() instanceof ChangeIncrement);
      Optional<String> snapshot =
          joins
              ? byConnection.computeIfAbsent(read.connection().name(), name -> export(read))
              : Optional.empty();
      shared.add(snapshot.map(plan::inSnapshot).orElse(plan));
    }
    return shared;
  }

  @Override
  public synchronized void close() {
    holding.forEach(Source::close);
    holding.clear();
  }
}
