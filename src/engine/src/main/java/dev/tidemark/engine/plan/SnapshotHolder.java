package dev.tidemark.engine.plan;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.spec.ReadSpec;
import java.util.ArrayList;
import java.util.List;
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

  @Override
  public synchronized void close() {
    holding.forEach(Source::close);
    holding.clear();
  }
}
