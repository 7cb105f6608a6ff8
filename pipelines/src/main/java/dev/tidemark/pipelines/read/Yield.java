package dev.tidemark.pipelines.read;

import static java.util.Objects.requireNonNull;

import dev.tidemark.core.connector.Receipt;
import dev.tidemark.core.problem.Remark;
import dev.tidemark.core.project.EntityKey;
import dev.tidemark.pipelines.job.Failure;
import dev.tidemark.pipelines.plan.Feed;
import dev.tidemark.pipelines.plan.Plan;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The results of a job's units of work. Of several for one unit, just one counts. */
public final class Yield {
  private final Plan plan;
  private final NavigableMap<Integer, Staged> units = new TreeMap<>();

  public Yield(Plan plan, Iterable<Staged> results) {
    this.plan = plan;
    for (Staged result : results) {
      if (result.plan().equals(plan.id())) {
        units.merge(
            result.unit(), result, (first, second) -> first.failure() == null ? first : second);
      }
    }
  }

  /** Whether every split of a slice is staged. */
  boolean isRead(int slice) {
    return plan.splits().stream()
        .filter(split -> split.slice() == slice)
        .allMatch(split -> succeeded(split.number()));
  }

  /** How many slices, from the first on, are ready to publish. */
  public int completeSlices() {
    boolean hasWhole = plan.feeds().stream().anyMatch(Feed::isWhole);
    return (int)
        IntStream.range(0, plan.slices())
            .takeWhile(
                slice -> isRead(slice) && (!hasWhole || succeeded(plan.splits().size() + slice)))
            .count();
  }

  private boolean succeeded(int unit) {
    Staged result = units.get(unit);
    return result != null && result.failure() == null;
  }

  /**
   * Whether the runner lost results, so that there is neither a whole slice nor a reason why not.
   */
  public boolean isLost() {
    return !plan.isIdle() && completeSlices() == 0 && failure().isEmpty();
  }

  /** The failure that keeps the earliest slice back. */
  public Optional<Failure> failure() {
    return units.values().stream()
        .sorted(Comparator.comparing(Staged::slice))
        .flatMap(result -> Stream.ofNullable(result.failure()))
        .findFirst();
  }

  /** The results of an entity's splits in one slice. */
  public List<Staged> of(EntityKey entity, int slice) {
    return plan.splits().stream()
        .filter(split -> split.slice() == slice && split.entity().equals(entity))
        .map(split -> requireNonNull(units.get(split.number())))
        .toList();
  }

  /** How many rows a lane took from one slice. */
  public long rows(EntityKey entity, int slice, int lane) {
    return of(entity, slice).stream().mapToLong(result -> result.rows().get(lane)).sum();
  }

  /** A sink's receipts from the first slices, in the order that the rows were read. */
  public List<Receipt> receipts(String sink, int slices) {
    return units.values().stream()
        .filter(result -> result.slice() < slices)
        .flatMap(result -> Stream.ofNullable(result.receipts().get(sink)))
        .toList();
  }

  /** What the readers of an entity's first slices had to say. */
  public List<Remark> remarks(EntityKey entity, int slices) {
    return IntStream.range(0, slices)
        .boxed()
        .flatMap(slice -> of(entity, slice).stream())
        .flatMap(result -> result.remarks().stream())
        .toList();
  }
}
