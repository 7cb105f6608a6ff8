package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.job.WorkerEnvironment;
import dev.tidemark.state.StateStore;
import java.util.ArrayList;
import java.util.List;

/** Holds the leases on several keys. Either all leases are taken, or none. */
public final class EntityLeases implements AutoCloseable {
  private final StateStore store;
  private final List<StateStore.Lease> held = new ArrayList<>();

  public EntityLeases(Backends backends, List<String> keys, String holder) {
    store = backends.state();
    String name = holder + " (process " + WorkerEnvironment.processName() + ")";
    try {
      keys.stream().sorted().forEach(key -> held.add(store.lease(key, name)));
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
