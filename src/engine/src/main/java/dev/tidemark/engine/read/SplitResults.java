package dev.tidemark.engine.read;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.cursor.CursorIncrement;
import dev.tidemark.engine.cursor.FingerprintBudget;
import dev.tidemark.engine.cursor.ModifiedTimeConfig;
import dev.tidemark.engine.cursor.SplitCursorStats;
import dev.tidemark.engine.plan.JobPlan;
import dev.tidemark.engine.plan.ReadPlan;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.spec.EntityKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Collects the results of a job's splits and whole-slice queries. A runner may repeat a step, so
 * only one result for each is used.
 */
public final class SplitResults {
  private final JobPlan plan;
  private final NavigableMap<Integer, StagedSplit> units = new TreeMap<>();

  public SplitResults(JobPlan plan, Iterable<StagedSplit> results) {
    this.plan = plan;
    for (StagedSplit result : results) {
      if (result.plan().equals(plan.id())) {
        units.merge(
            result.unit(), result, (first, second) -> first.failure() == null ? first : second);
      }
    }
    dropPiecesOfChangedFiles();
  }

  /** The results of a plan that has no split. */
  public static SplitResults ofNothing(JobPlan plan) {
    IntFunction<StagedSplit> empty = slice -> StagedSplit.ofWhole(plan, slice, Map.of());
    return new SplitResults(plan, IntStream.range(0, plan.slices()).mapToObj(empty).toList());
  }

  /** If one split of a file found that the file had changed, drops the file's other splits too. */
  private void dropPiecesOfChangedFiles() {
    Map<EntityKey, Set<String>> changedFiles = new HashMap<>();
    List<JobPlan.Split> read =
        plan.splits().stream().filter(split -> succeeded(split.number())).toList();
    for (JobPlan.Split split : read) {
      List<String> files = resultOf(split).stats().changedFiles();
      changedFiles.computeIfAbsent(split.entity(), absent -> new HashSet<>()).addAll(files);
    }
    for (JobPlan.Split split : read) {
      if (requireNonNull(changedFiles.get(split.entity()))
          .contains(resultOf(split).stats().onlyFile())) {
        units.put(split.number(), resultOf(split).emptied());
      }
    }
  }

  private StagedSplit resultOf(JobPlan.Split split) {
    return requireNonNull(units.get(split.number()));
  }

  /** Whether every split of a slice is staged. */
  boolean isRead(int slice) {
    return plan.splits().stream()
        .filter(split -> split.slice() == slice)
        .allMatch(split -> succeeded(split.number()));
  }

  /** How many slices, counted from the first, are ready to publish. */
  public int completeSlices() {
    boolean hasWhole = plan.queryPlans().stream().anyMatch(q -> q.isWhole() || q.isChecked());
    int complete =
        (int)
            IntStream.range(0, plan.slices())
                .takeWhile(
                    slice ->
                        isRead(slice) && (!hasWhole || succeeded(plan.splits().size() + slice)))
                .count();
    while (complete > 0 && !hasFingerprintsFor(complete - 1)) {
      complete--;
    }
    return complete;
  }

  private boolean hasFingerprintsFor(int slice) {
    for (ReadPlan read : plan.readPlans()) {
      Stream<SplitCursorStats> stats =
          resultsUpTo(read.entity(), slice + 1).map(StagedSplit::stats);
      if (read.increment() instanceof CursorIncrement increment
          && !FingerprintBudget.canCommit(increment, slice, stats)) {
        return false;
      }
    }
    return true;
  }

  /** The results of an entity's splits in the first {@code slices} slices. */
  private Stream<StagedSplit> resultsUpTo(EntityKey entity, int slices) {
    return plan.splits().stream()
        .filter(split -> split.slice() < slices && split.entity().equals(entity))
        .map(this::resultOf);
  }

  private boolean succeeded(int unit) {
    StagedSplit result = units.get(unit);
    return result != null && result.failure() == null;
  }

  /** Whether the runner lost results: no slice is complete, and no failure explains why. */
  public boolean isLost() {
    return !plan.isIdle() && completeSlices() == 0 && failure().isEmpty();
  }

  /** The failure in the earliest slice. */
  public Optional<JobFailure> failure() {
    return units.values().stream()
        .sorted(Comparator.comparing(StagedSplit::slice))
        .flatMap(result -> Stream.ofNullable(result.failure()))
        .findFirst();
  }

  /** The results of an entity's splits in one slice. */
  public List<StagedSplit> of(EntityKey entity, int slice) {
    return plan.splits().stream()
        .filter(split -> split.slice() == slice && split.entity().equals(entity))
        .map(this::resultOf)
        .toList();
  }

  /** How many rows of one slice were new to a sink group. */
  public long rows(EntityKey entity, int slice, int group) {
    return of(entity, slice).stream().mapToLong(result -> result.rows().get(group)).sum();
  }

  /** A sink's receipts from the first slices, in the order that the rows were read. */
  public List<StagingReceipt> receipts(String sink, int slices) {
    return units.values().stream()
        .filter(result -> result.slice() < slices)
        .flatMap(result -> Stream.ofNullable(result.receipts().get(sink)))
        .toList();
  }

  /** The receipts under one key from the splits of a slice. */
  List<StagingReceipt> receiptsOfSlice(String key, int slice) {
    return plan.splits().stream()
        .filter(split -> split.slice() == slice)
        .flatMap(split -> Stream.ofNullable(resultOf(split).receipts().get(key)))
        .toList();
  }

  /** The readers' warnings about an entity's first slices. */
  public List<CountedWarning> warnings(EntityKey entity, int slices) {

    List<CountedWarning> warnings = new ArrayList<>();
    Set<String> changedFiles = new HashSet<>();
    for (StagedSplit result : resultsUpTo(entity, slices).toList()) {
      warnings.addAll(result.warnings());
      changedFiles.addAll(result.stats().changedFiles());
    }
    if (!changedFiles.isEmpty()) {
      warnings.add(ModifiedTimeConfig.changed(entity, changedFiles));
    }
    return warnings;
  }
}
