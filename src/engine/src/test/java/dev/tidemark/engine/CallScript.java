package dev.tidemark.engine;

import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.log.ReplicationSlot;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.StateStore;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Says what happens around the calls that one run makes on its sources, sinks, log and state. A
 * call is named by its method and then its entity, as in "publish dst.log", and a prefix matches.
 */
final class CallScript {
  private record Trigger(String call, AtomicInteger callsLeft, Runnable action) {}

  private final List<Trigger> triggers = new ArrayList<>();
  private final Map<String, Object> answers = new HashMap<>();
  private final List<String> calls = new ArrayList<>();
  private boolean killed;
  private boolean cancelled;

  /** Runs an action before the nth such call, counted from 1. The action may throw. */
  CallScript before(String call, int nth, Runnable action) {
    return on("before " + call, nth, action);
  }

  CallScript after(String call, int nth, Runnable action) {
    return on("after " + call, nth, action);
  }

  /** From this call on, the run can do nothing at all, not even clean up, as after kill -9. */
  CallScript killedBefore(String call, int nth) {
    return before(call, nth, () -> killed = true);
  }

  CallScript killedAfter(String call, int nth) {
    return after(call, nth, () -> killed = true);
  }

  /** Kills the run before its nth call of any kind. */
  CallScript killedAtCall(int nth) {
    return killedBefore("", nth);
  }

  CallScript cancelledAfter(String call, int nth) {
    return after(call, nth, () -> cancelled = true);
  }

  /** Gives a fixed answer in place of every call of a method. */
  CallScript answering(String method, Object answer) {
    answers.put(method, answer);
    return this;
  }

  /** Lets the run go ahead although another holds the entity, as when a lease has run out. */
  CallScript withoutLeases() {
    return answering("lease", (StateStore.Lease) () -> {});
  }

  static void dropConnection() {
    throw new TidemarkException(ErrorCode.UNAVAILABLE, "the connection dropped", "run again");
  }

  static void refuse() {
    throw new TidemarkException(ErrorCode.WRITE_FAILED, "refused on purpose", "run again");
  }

  static void failRead() {
    throw new TidemarkException(ErrorCode.READ_FAILED, "failed on purpose", "run again");
  }

  boolean isKilled() {
    return killed;
  }

  boolean isCancelled() {
    return cancelled;
  }

  boolean allFired() {
    return triggers.stream().allMatch(trigger -> trigger.callsLeft().get() <= 0);
  }

  /** How many such calls were made. */
  long count(String call) {
    return calls.stream().filter(each -> each.startsWith(call)).count();
  }

  /** Wraps an object, so that calls on it follow this script. */
  <T> T watch(Class<T> type, Object real, String entity) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> call(real, method, arguments, entity)));
  }

  private CallScript on(String call, int nth, Runnable action) {
    triggers.add(new Trigger(call, new AtomicInteger(nth), action));
    return this;
  }

  private Object call(Object real, Method method, Object[] arguments, String entity)
      throws Throwable {
    String name = method.getName();
    if (name.equals("close") || answers.containsKey(name)) {
      return answers.get(name);
    }
    calls.add(name + " " + entity);
    pass("before " + name + " " + entity);
    Object result;
    try {
      result = method.invoke(real, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
    // The lease must reach the run, which releases it as the death of a process would.
    if (!name.equals("lease")) {
      pass("after " + name + " " + entity);
    }
    if (name.equals("openTransactions")) {
      // The engine pauses for open transactions to end. None can on this thread, so skip the pause.
      LockSupport.unpark(Thread.currentThread());
    }
    if (name.equals("slot")) {
      return ((Optional<?>) result).map(slot -> watch(ReplicationSlot.class, slot, "slot"));
    }
    return result instanceof StagingWriter ? watch(StagingWriter.class, result, entity) : result;
  }

  private void pass(String call) {
    for (Trigger trigger : triggers) {
      if (!killed
          && call.startsWith(trigger.call())
          && trigger.callsLeft().decrementAndGet() == 0) {
        trigger.action().run();
      }
    }
    if (killed) {
      throw new IllegalStateException("killed");
    }
  }
}
