package dev.tidemark.pipelines.run;

import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.Monitor;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.List;

/** The leases on several keys, all or none. */
public final class Leases implements AutoCloseable {
  private final StateStore store;
  private final List<StateStore.Lease> held = new ArrayList<>();

  public Leases(Backends backends, List<String> keys, String holder) {
    store = backends.state();
    try {
      keys.stream()
          .sorted()
          .forEach(
              key -> held.add(store.lease(key, holder + " (process " + Monitor.worker() + ")")));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public void close() {
    held.forEach(StateStore.Lease::close);
    store.close();
  }
}
