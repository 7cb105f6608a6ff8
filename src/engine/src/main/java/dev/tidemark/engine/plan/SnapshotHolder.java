package dev.tidemark.engine.plan;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.log.ChangeIncrement;
import dev.tidemark.engine.log.SnapshotIncrement;
import dev.tidemark.engine.log.SpooledBacklog;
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
   * Returns, by connection, the snapshots for the {@link Flow#isLeafInFull} reads of a job. Call
   * this before any source is planned.
   */
  Map<String, Optional<String>> exportForLeaves(Job job) {
    Map<String, Optional<String>> byConnection = new HashMap<>();
    for (FlowInput input : job.flow().logs()) {
      Optional.ofNullable(job.request().backlogs().get(input.stateKey()))
          .map(SpooledBacklog::snapshotBefore)
          .ifPresent(
              snapshot ->
                  byConnection.put(input.read().connection().name(), Optional.of(snapshot)));
    }
    for (FlowInput input : job.flow().inputs()) {
      if (job.flow().isLeafInFull(input) && canJoin(input.read())) {
        byConnection.computeIfAbsent(input.read().connection().name(), name -> exportFor(input));
      }
    }
    return byConnection;
  }

  /**
   * Reads the tables of a commit group in one snapshot for each connection, so that no child is
   * read without its parent. Call this after every source is planned.
   */
  List<ReadPlan> shareInCommitGroups(
      Flow flow, List<ReadPlan> plans, Map<String, Optional<String>> forLeaves) {
    boolean readsEveryTableWhole =
        plans.stream()
            .allMatch(
                plan -> plan.increment() == null || plan.increment() instanceof SnapshotIncrement);
    Map<String, Optional<String>> byConnection = new HashMap<>();
    List<ReadPlan> shared = new ArrayList<>();
    for (ReadPlan plan : plans) {
      FlowInput input = plan.input();
      Optional<String> snapshot = Optional.empty();
      if (flow.feedsCommitGroup(input)
          && canJoin(input.read())
          && !(plan.increment() instanceof ChangeIncrement)) {
        snapshot =
            (flow.isLeafInFull(input) && !readsEveryTableWhole ? forLeaves : byConnection)
                .computeIfAbsent(input.read().connection().name(), name -> exportFor(input));
      }
      shared.add(snapshot.map(plan::inSnapshot).orElse(plan));
    }
    return shared;
  }

  private static boolean canJoin(ReadSpec read) {
    return read.connection().has(Capability.SHARED_SNAPSHOTS)
        && !read.options().has(ReadSpec.QUERY);
  }

  private Optional<String> exportFor(FlowInput input) {
    return FailureContext.of(input.read()).get(() -> export(input.read()));
  }

  @Override
  public synchronized void close() {
    holding.forEach(Source::close);
    holding.clear();
  }
}
