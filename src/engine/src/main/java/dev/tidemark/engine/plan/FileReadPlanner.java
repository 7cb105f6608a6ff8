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
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Finds the files that a job is to read of an entity that goes by modified time. */
final class FileReadPlanner {
  private final SourcePlanner planner;
  private final Job job;
  private final SourceFolder folder;
  private final ModifiedTimeConfig times;
  private final StartingState starting;
  private final Instant now;
  private final Consumer<Problem> warn;

  /** The files that some lane has not had, in order. */
  private final List<SourceFile> newFiles = new ArrayList<>();

  private final List<FileIncrement.Group> groups = new ArrayList<>();

  FileReadPlanner(SourcePlanner planner, EntityState stored, SourceFolder folder) {
    this.planner = planner;
    this.folder = folder;
    job = planner.job();
    times = ModifiedTimeConfig.of(planner.input());
    starting =
        planner
            .stateValidator()
            .ofIncremental(
                stored, times.config(), folder.origin(), job.flow().outputsOf(planner.input()));
    now = job.backends().clock().instant();
    warn = planner.stateValidator().warn();
  }

  SourcePlanner.Result plan() {
    List<SourceFile> all = folder.list();
    JobRequest.Range reload = job.request().reload();
    Interval wanted =
        reload == null
            ? times.wanted(now)
            : new RangeReloadPlanner(times.config(), reload).interval();

    String memory;
    try (StateStore store = job.backends().state()) {
      UnaryOperator<String> chunks = starting.chunks(store);
      List<SourceFile> admitted =
          all.stream().filter(file -> wanted.contains(ModifiedTimeConfig.modified(file))).toList();
      if (reload == null) {
        findNewFiles(admitted, chunks);
      } else {
        newFiles.addAll(admitted);
        groups.addAll(
            Collections.nCopies(
                starting.positions().size() + 1, new FileIncrement.Group(null, Set.of())));
      }
      memory =
          Optional.ofNullable(starting.base().position())
              .map(ReadPosition::files)
              .map(ReadPosition.Files::memory)
              .map(chunks)
              .orElse("");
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
    SourceFolder.Contents contents;
    try {
      contents =
          folder.describe(
              newFiles.isEmpty() && memory.isEmpty()
                  ? sample(all)
                  : slices.stream().flatMap(List::stream).toList(),
              memory);
    } catch (TidemarkException e) {
      if (slices.size() == 1
          || planner.depth() != SourcePlanner.Depth.JOB
          || e.problem().code() == ErrorCode.UNAVAILABLE) {
        throw e;
      }
      // The slices before a bad file are kept. The job that comes to it reports it.
      slices = slices.subList(0, 1);
      contents = folder.describe(slices.get(0), memory);
    }
    return found(slices, contents);
  }

  /** Compares files with each lane's record of those that it has had. */
  private void findNewFiles(List<SourceFile> files, UnaryOperator<String> chunks) {
    List<LoadedFiles> seen = new ArrayList<>();
    for (Optional<ReadPosition> position : starting.positions()) {
      seen.add(new LoadedFiles(position.orElse(null), chunks));
      groups.add(new FileIncrement.Group(position.orElse(null), new HashSet<>()));
    }
    for (SourceFile file : files) {

      if (!seen.stream().allMatch(group -> group.has(file))) {
        newFiles.add(file);
        IntStream.range(0, seen.size())
            .filter(group -> seen.get(group).has(file))
            .forEach(group -> groups.get(group).loadedFiles().add(file.name()));
      }
    }
  }

  /** With nothing to read and nothing remembered, the newest file shows the columns. */
  private List<SourceFile> sample(List<SourceFile> all) {
    return all.stream().filter(file -> !times.isYoung(file, now)).max(SourceFile.ORDER).stream()
        .toList();
  }

  private SourcePlanner.Result found(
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
    List<List<SourceFile>> slices =
        planned.stream()
            .map(
                slice ->
                    slice.stream()
                        .filter(file -> !contents.changedFiles().contains(file.name()))
                        .toList())
            .toList();
    List<List<String>> splits = new ArrayList<>();
    long rows = 0;
    for (List<SourceFile> slice : slices) {
      Source.Splits division =
          folder.split(slice, planner.workers(slices.size()), planner.mostSplits(slices.size()));
      splits.add(division.ids());
      rows += division.estimatedRows();
    }
    // Files that came late lie below the watermark, so that having reached them would prove
    // nothing.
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
        SourceProjection.of(
            planner.connector(), input, job.flow().outputsOf(input), contents.description());
    return new SourcePlanner.Planned(
        starting,
        new ReadPlan(input, projection, increment, rows),
        splits,
        !newFiles.isEmpty() || starting.base().position() == null);
  }
}
