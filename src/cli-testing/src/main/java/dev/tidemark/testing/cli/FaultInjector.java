package dev.tidemark.testing.cli;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.ReplicationSlot;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.StateStoreFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Steps into one run at the calls that it makes on its real sources, sinks and state. A step is
 * named by its method and then its entity, as in "publish lake.log", and a prefix matches.
 */
public final class FaultInjector {
  private static final Map<String, FaultInjector> ACTIVE = new ConcurrentHashMap<>();

  private record Trigger(String step, AtomicInteger left, Runnable action) {}

  private final String id = UUID.randomUUID().toString();
  private final List<Trigger> triggers = new CopyOnWriteArrayList<>();
  private final AtomicBoolean cancelled = new AtomicBoolean();
  private volatile boolean dead;
  private boolean leases = true;
  private Clock clock = Clock.systemUTC();

  public FaultInjector before(String step, int nth, Runnable action) {
    triggers.add(new Trigger("before " + step, new AtomicInteger(nth), action));
    return this;
  }

  public FaultInjector after(String step, int nth, Runnable action) {
    triggers.add(new Trigger("after " + step, new AtomicInteger(nth), action));
    return this;
  }

  /** From here on the run can do nothing at all, not even clean up, as after kill -9. */
  public FaultInjector killedBefore(String step, int nth) {
    return before(step, nth, () -> dead = true);
  }

  public FaultInjector killedAfter(String step, int nth) {
    return after(step, nth, () -> dead = true);
  }

  public FaultInjector cancelledAfter(String step, int nth) {
    return after(step, nth, () -> cancelled.set(true));
  }

  /** As when the holder's lease has run out. */
  public FaultInjector withoutLeases() {
    leases = false;
    return this;
  }

  public FaultInjector at(String instant) {
    clock = Clock.fixed(Instant.parse(instant), ZoneOffset.UTC);
    return this;
  }

  /** Keeps the first split of {@code src} waiting until the others are staged for {@code lake}. */
  public static FaultInjector slowFirstSplit(int splits) {
    CompletableFuture<Boolean> othersRead = new CompletableFuture<>();
    return new FaultInjector()
        .before("read src", 1, () -> othersRead.orTimeout(1, TimeUnit.MINUTES).join())
        .after("finish lake", splits - 1, () -> othersRead.complete(true));
  }

  public static void dropConnection() {
    throw new TidemarkException(ErrorCode.UNAVAILABLE, "the connection dropped", "run again");
  }

  public static void refuse() {
    throw new TidemarkException(ErrorCode.WRITE_FAILED, "refused on purpose", "run again");
  }

  public boolean isCancelled() {
    return cancelled.get();
  }

  public boolean allFired() {
    return triggers.stream().allMatch(trigger -> trigger.left().get() <= 0);
  }

  public Backends around(Backends real) {
    ACTIVE.put(id, this);
    return new Watched(real, id);
  }

  private void pass(String step) {
    for (Trigger trigger : due(step)) {
      if (!dead) {
        trigger.action().run();
      }
    }
    if (dead) {
      throw new IllegalStateException("killed");
    }
  }

  /** Counts a call for all triggers at once, so that they agree on which call is the nth. */
  private synchronized List<Trigger> due(String step) {
    List<Trigger> due = new ArrayList<>();
    for (Trigger trigger : triggers) {
      if (!dead && step.startsWith(trigger.step()) && trigger.left().decrementAndGet() == 0) {
        due.add(trigger);
      }
    }
    return due;
  }

  private <T> T watch(Class<T> type, Object real, String entity) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> call(real, method, arguments, entity)));
  }

  private Object call(Object real, Method method, Object[] arguments, String entity)
      throws Throwable {
    String step = method.getName() + " " + entity;
    if (step.startsWith("lease") && !leases) {
      return (StateStore.Lease) () -> {};
    }
    try {
      if (step.startsWith("close")) {
        return method.invoke(real, arguments);
      }
      pass("before " + step);
      Object result = method.invoke(real, arguments);
      if (result instanceof StagingWriter || result instanceof BatchReader) {
        return watch(method.getReturnType(), result, entity);
      }
      if (step.startsWith("slot")) {
        return ((Optional<?>) result).map(slot -> watch(ReplicationSlot.class, slot, "slot"));
      }
      if (!(result instanceof StateStore.Lease)) {
        pass("after " + step);
      }
      return result;
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  private record Watched(Backends real, String id) implements Backends {
    @Override
    public String project() {
      return real.project();
    }

    @Override
    public StateStoreFactory stateStoreFactory() {
      return real.stateStoreFactory();
    }

    @Override
    public List<ConnectorFactory> connectors() {
      return real.connectors();
    }

    @Override
    public StateStore state() {
      return ACTIVE.get(id).watch(StateStore.class, real.state(), "state");
    }

    @Override
    public Source source(ReadSpec read) {
      return ACTIVE.get(id).watch(Source.class, real.source(read), read.key().toString());
    }

    @Override
    public Sink sink(WriteSpec write) {
      return ACTIVE.get(id).watch(Sink.class, real.sink(write), write.key().toString());
    }

    @Override
    public Optional<ChangeLog> log(ReadSpec read) {
      return real.log(read).map(log -> ACTIVE.get(id).watch(ChangeLog.class, log, "log"));
    }

    @Override
    public Clock clock() {
      return ACTIVE.get(id).clock;
    }
  }
}
