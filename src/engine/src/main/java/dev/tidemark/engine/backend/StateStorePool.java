package dev.tidemark.engine.backend;

import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.StateStoreFactory;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Backends that keep state stores open between the steps of one run. Each entity opens the store a
 * dozen times, and a login takes longer than all its queries. A worker's copy keeps none open.
 */
public final class StateStorePool implements Backends, AutoCloseable {
  private static final long serialVersionUID = 1;
  private static final int MAX_IDLE = 4;

  /** A store that was idle for longer is closed, because a firewall may have dropped it. */
  private static final long MAX_IDLE_NANOS = Duration.ofSeconds(5).toNanos();

  private record IdleStore(StateStore store, long since) {}

  private final Backends backends;
  private transient @Nullable Deque<IdleStore> idle = new ArrayDeque<>();

  public StateStorePool(Backends backends) {
    this.backends = backends;
  }

  @Override
  public String project() {
    return backends.project();
  }

  @Override
  public StateStoreFactory stateStoreFactory() {
    return backends.stateStoreFactory();
  }

  @Override
  public List<ConnectorFactory> connectors() {
    return backends.connectors();
  }

  @Override
  public StateStore state() {
    for (IdleStore found = poll(); found != null; found = poll()) {
      if (System.nanoTime() - found.since() < MAX_IDLE_NANOS) {
        return new BorrowedStateStore(found.store(), this::giveBack);
      }
      found.store().close();
    }
    return new BorrowedStateStore(backends.state(), this::giveBack);
  }

  private synchronized @Nullable IdleStore poll() {
    return idle == null ? null : idle.poll();
  }

  private void giveBack(StateStore store) {
    synchronized (this) {
      if (idle != null && idle.size() < MAX_IDLE) {
        idle.push(new IdleStore(store, System.nanoTime()));
        return;
      }
    }
    store.close();
  }

  @Override
  public synchronized void close() {
    if (idle != null) {
      idle.forEach(each -> each.store().close());
    }
    idle = null;
  }
}
