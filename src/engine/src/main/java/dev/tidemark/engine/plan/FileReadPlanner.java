package dev.tidemark.engine.plan;

import dev.tidemark.engine.cursor.FileIncrement;
import dev.tidemark.engine.cursor.ModifiedTimeConfig;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SourceFile;
import dev.tidemark.spi.SourceFolder;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.LoadedFiles;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Plans which files a job reads from an entity that is loaded by modified time. */
final class FileReadPlanner {
  private final SourcePlanner planner;
  private final Job job;
  private final SourceFolder folder;
  private final ModifiedTimeConfig times;
  private final StartingState starting;
  private final Instant now;
  private final Consumer<Problem> warn;

  /** The files that at least one sink group has not received, sorted by modified time. */
  private final List<SourceFile> newFiles = new ArrayList<>();

  private final List<FileIncrement.Group> groups = new ArrayList<>();

  FileReadPlanner(SourcePlanner planner, EntityState stored, SourceFolder folder) {
    this.planner = planner;
    this.folder = folder;
    job = planner.job();
    times = ModifiedTimeConfig.of(planner.input());
    StateValidator validator = planner.stateValidator();
    starting = validator.ofIncremental(stored, times.config(), folder.origin(), planner.outputs());
    now = job.backends().clock().instant();
    warn = validator.warn();
  }

  SourcePlanner.Result plan() {
    List<SourceFile> all = folder.list();
    JobRequest.Range reload = job.request().reload();
    Interval wanted =
        reload == null
            ? times.wanted(now)
            : new RangeReloadPlanner(times.config(), reload).interval();

    String schemaMemo;
    try (StateStore store = job.backends().state()) {
      UnaryOperator<String> chunks = starting.chunks(store);
      List<SourceFile> inRange =
          all.stream().filter(file -> wanted.contains(ModifiedTimeConfig.modified(file))).toList();
      if (reload == null) {
        findNewFiles(inRange, chunks);
      } else {
        newFiles.addAll(inRange);
        FileIncrement.Group takesAll = new FileIncrement.Group(null, Set.of());
        groups.addAll(Collections.nCopies(starting.positions().size() + 1, takesAll));
      }
      schemaMemo =
          Optional.ofNullable(starting.base().position())
              .map(ReadPosition::files)
              .map(ReadPosition.Files::memory)
              .map(chunks)
              .orElse("");
    }
    if (planner.catchesUp(starting)) {
      newFiles.removeIf(file -> !groups.get(1).loadedFiles().contains(file.name()));
      return planSplits(
          List.of(newFiles),
          folder.describe(newFiles.isEmpty() ? sample(all) : newFiles, schemaMemo));
    }
    List<SourceFile> young = newFiles.stream().filter(file -> times.isYoung(file, now)).toList();
    if (!young.isEmpty()) {
      CountedWarning.sum(List.of(times.young(young))).forEach(warn);
      newFiles.removeIf(file -> times.isYoung(file, now));
    }
    if (!newFiles.isEmpty() && planner.depth() == SourcePlanner.Depth.PROBE) {
      return SourcePlanner.Unplanned.HAS_WORK;
    }
    List<List<SourceFile>> slices =
        reload == null
            ? times.slices(newFiles, starting.base().watermark(), job.request().slices())
            : List.of(newFiles);
    List<SourceFile> planned = slices.stream().flatMap(List::stream).toList();
    SourceFolder.Contents contents;
    try {
      contents =
          folder.describe(
              newFiles.isEmpty() && schemaMemo.isEmpty() ? sample(all) : planned, schemaMemo);
    } catch (TidemarkException e) {
      if (slices.size() == 1
          || planner.depth() != SourcePlanner.Depth.JOB
          || e.problem().code() == ErrorCode.UNAVAILABLE) {
        throw e;
      }
      // Plan only the first slice, so that the slices before a bad file are still loaded. The job
      // that gets to the bad file reports the error.
      slices = slices.subList(0, 1);
      contents = folder.describe(slices.get(0), schemaMemo);
    }
    return planSplits(slices, contents);
  }

  /** Compares the files with each sink group's record of loaded files. */
  private void findNewFiles(List<SourceFile> files, UnaryOperator<String> chunks) {
    List<LoadedFiles> loaded = new ArrayList<>();
    for (Optional<ReadPosition> position : starting.positions()) {
      loaded.add(new LoadedFiles(position.orElse(null), chunks));
      groups.add(new FileIncrement.Group(position.orElse(null), new HashSet<>()));
    }
    for (SourceFile file : files) {

      if (!loaded.stream().allMatch(group -> group.has(file))) {
        newFiles.add(file);
        IntStream.range(0, loaded.size())
            .filter(group -> loaded.get(group).has(file))
            .forEach(group -> groups.get(group).loadedFiles().add(file.name()));
      }
    }
  }

  /** Picks the newest file, to find the columns when no file is new and no columns are stored. */
  private List<SourceFile> sample(List<SourceFile> all) {
    return all.stream().filter(file -> !times.isYoung(file, now)).max(SourceFile.ORDER).stream()
        .toList();
  }

  private SourcePlanner.Result planSplits(
      List<List<SourceFile>> planned, SourceFolder.Contents contents) {
    FlowInput input = planner.input();
    contents.description().warnings().forEach(warn);
    if (!contents.changedFiles().isEmpty()) {
      CountedWarning.sum(List.of(ModifiedTimeConfig.changed(input.key(), contents.changedFiles())))
          .forEach(warn);
    }
    if (contents.description().columns().size() == 0) {
      return SourcePlanner.Unplanned.NO_COLUMNS;
    }
    Predicate<SourceFile> isUnchanged = file -> !contents.changedFiles().contains(file.name());
    List<List<SourceFile>> slices =
        planned.stream().map(slice -> slice.stream().filter(isUnchanged).toList()).toList();
    List<List<String>> splits = new ArrayList<>();
    long rows = 0;
    for (List<SourceFile> slice : slices) {
      Source.Splits sliceSplits =
          folder.split(slice, planner.workers(slices.size()), planner.maxSplits(slices.size()));
      splits.add(sliceSplits.ids());
      rows += sliceSplits.estimatedRows();
    }
    // Files that arrived late are below the watermark, so their time cannot serve as the goal.
    CursorValue goal =
        newFiles.isEmpty() ? null : ModifiedTimeConfig.modified(newFiles.get(newFiles.size() - 1));
    FileIncrement increment =
        new FileIncrement(
            times.config().cursor(),
            groups,
            slices.stream().map(FileIncrement::encode).toList(),
            contents.schemaMemo(),
            goal != null && goal.isAbove(starting.base().watermark()) ? goal : null,
            planned.stream().mapToInt(List::size).sum() == newFiles.size());
    SourceProjection projection =
        SourceProjection.of(planner.connector(), input, planner.outputs(), contents.description());
    ReadPlan readPlan = new ReadPlan(input, projection, increment, rows);
    boolean hasWork = !newFiles.isEmpty() || starting.base().position() == null;
    return new SourcePlanner.Planned(starting, readPlan, splits, hasWork);
  }
}
