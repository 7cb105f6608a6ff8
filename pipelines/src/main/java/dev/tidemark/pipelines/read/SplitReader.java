package dev.tidemark.pipelines.read;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.connector.Receipt;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.problem.Remark;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.Monitor;
import dev.tidemark.pipelines.job.Party;
import dev.tidemark.pipelines.job.Retries;
import dev.tidemark.pipelines.plan.Plan;
import dev.tidemark.pipelines.plan.Reading;
import dev.tidemark.pipelines.slice.Gate;
import dev.tidemark.pipelines.slice.Sighting;
import dev.tidemark.pipelines.slice.Slicing;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/** Reads splits, and tries one again from its start after a transient failure. */
public record SplitReader(Job job, Plan plan) {
  /** Ends a read whose slice can no longer be committed. */
  private static final class Moot extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** The split's result, which may be a failure; nothing if an earlier failure has made it moot. */
  public Optional<Staged> read(Plan.Split split) {
    Monitor monitor = job.monitor();
    try {
      job.site().requireShared();
      Party source = Party.of(plan.reading(split.entity()).input().read());
      Staged staged =
          Retries.get(monitor.observer(), () -> source.get(() -> attempt(split, monitor)));
      monitor.observer().splitsRead(Monitor.worker(), 1);
      return Optional.of(staged);
    } catch (Moot moot) {
      return Optional.empty();
    } catch (RuntimeException | OutOfMemoryError e) {
      monitor.failed(split.slice());
      return Optional.of(Staged.failed(plan, split.number(), split.slice(), e));
    }
  }

  private Staged attempt(Plan.Split split, Monitor monitor) {
    requireWanted(split, monitor);
    Reading reading = plan.reading(split.entity());
    Slicing slicing = reading.slicing();
    Gate gate =
        slicing == null ? null : new Gate(slicing, split.slice(), reading.layout().delivered());
    long[] rows = new long[slicing == null ? 1 : slicing.lanes().size()];
    AtomicLong shown = new AtomicLong();
    AtomicLong bytes = new AtomicLong();
    Map<Integer, Branch> branches = new TreeMap<>();
    try (Source source = job.backends().source(reading.input().read());
        Stager stager = new Stager(job.backends(), split.number())) {
      for (int i = 0; i < plan.feeds().size(); i++) {
        if (plan.feeds().get(i).reads(split.entity())) {
          branches.put(i, new Branch(job, plan.feeds().get(i), split, stager));
        }
      }
      List<Remark> remarks =
          reading.read(
              source,
              split.slice(),
              split.where(),
              batch -> {
                requireWanted(split, monitor);
                bytes.addAndGet(batch.bytes());
                List<Batch> lanes = gate == null ? List.of(batch) : gate.apply(batch);
                Arrays.setAll(rows, lane -> rows[lane] + lanes.get(lane).rows());
                branches.values().forEach(branch -> branch.accept(lanes));
                long most = Arrays.stream(rows).max().orElse(0);
                monitor.observer().read(split.entity().toString(), most - shown.getAndSet(most));
              });
      Map<Integer, Receipt> scratch = new HashMap<>();
      branches.forEach(
          (feed, branch) -> branch.finish().ifPresent(receipt -> scratch.put(feed, receipt)));
      return new Staged(
          plan.id(),
          split.number(),
          split.slice(),
          Arrays.stream(rows).boxed().toList(),
          bytes.get(),
          gate == null ? Sighting.NONE : gate.sighting(),
          remarks,
          stager.finish(),
          scratch,
          null);
    } catch (RuntimeException e) {
      monitor.observer().read(split.entity().toString(), -shown.get());
      throw e;
    } finally {
      branches.values().forEach(Branch::close);
    }
  }

  private static void requireWanted(Plan.Split split, Monitor monitor) {
    monitor.requireNotCancelled();
    if (monitor.isDoomed(split.slice())) {
      throw new Moot();
    }
  }
}
