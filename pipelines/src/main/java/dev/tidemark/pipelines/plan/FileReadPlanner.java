package dev.tidemark.pipelines.plan;

import dev.tidemark.core.connector.Source;
import dev.tidemark.core.connector.SourceFile;
import dev.tidemark.core.connector.SourceFolder;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.problem.CountedWarning;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.pipelines.flow.FlowInput;
import dev.tidemark.pipelines.job.Job;
import dev.tidemark.pipelines.job.JobRequest;
import dev.tidemark.pipelines.slice.FileIncrement;
import dev.tidemark.pipelines.slice.ModifiedTimeConfig;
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
  private final SourcePlanner survey;
  private final Job job;
  private final SourceFolder folder;
  private final ModifiedTimeConfig times;
  private final StartingState baseline;
  private final Instant now;
  private final Consumer<Problem> warn;

  /** The files that some lane has not had, in order. */
  private final List<SourceFile> fresh = new ArrayList<>();

  private final List<FileIncrement.Group> lanes = new ArrayList<>();

  FileReadPlanner(SourcePlanner survey, EntityState stored, SourceFolder folder) {
    this.survey = survey;
    this.folder = folder;
    job = survey.job();
    times = ModifiedTimeConfig.of(survey.input());
    baseline =
        survey
            .continuity()
            .ofIncremental(
                stored, times.rules(), folder.origin(), job.flow().outputsOf(survey.input()));
    now = job.backends().clock().instant();
    warn = survey.continuity().warn();
  }

  SourcePlanner.Result take() {
    List<SourceFile> all = folder.list();
    JobRequest.Range reload = job.request().reload();
    Interval wanted =
        reload == null
            ? times.wanted(now)
            : new RangeReloadPlanner(times.rules(), reload).interval();

    String memory;
    try (StateStore store = job.backends().state()) {
      UnaryOperator<String> chunks = baseline.chunks(store);
      List<SourceFile> admitted =
          all.stream().filter(file -> wanted.contains(ModifiedTimeConfig.modified(file))).toList();
      if (reload == null) {
        sift(admitted, chunks);
      } else {
        fresh.addAll(admitted);
        lanes.addAll(
            Collections.nCopies(
                baseline.positions().size() + 1, new FileIncrement.Group(null, Set.of())));
      }
      memory =
          Optional.ofNullable(baseline.base().position())
              .map(ReadPosition::files)
              .map(ReadPosition.Files::memory)
              .map(chunks)
              .orElse("");
    }
    List<SourceFile> young = fresh.stream().filter(file -> times.isYoung(file, now)).toList();
    if (!young.isEmpty()) {
      CountedWarning.sum(List.of(times.young(young))).forEach(warn);
      fresh.removeIf(file -> times.isYoung(file, now));
    }
    if (!fresh.isEmpty() && survey.depth() == SourcePlanner.Depth.PROBE) {
      return SourcePlanner.Unplanned.HAS_WORK;
    }
    List<List<SourceFile>> slices =
        reload == null
            ? times.slices(fresh, baseline.base().watermark(), job.request().slices())
            : List.of(fresh);
    SourceFolder.Contents contents;
    try {
      contents =
          folder.describe(
              fresh.isEmpty() && memory.isEmpty()
                  ? sample(all)
                  : slices.stream().flatMap(List::stream).toList(),
              memory);
    } catch (TidemarkException e) {
      if (slices.size() == 1
          || survey.depth() != SourcePlanner.Depth.JOB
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
  private void sift(List<SourceFile> files, UnaryOperator<String> chunks) {
    List<LoadedFiles> seen = new ArrayList<>();
    for (Optional<ReadPosition> position : baseline.positions()) {
      seen.add(new LoadedFiles(position.orElse(null), chunks));
      lanes.add(new FileIncrement.Group(position.orElse(null), new HashSet<>()));
    }
    for (SourceFile file : files) {

      if (!seen.stream().allMatch(lane -> lane.has(file))) {
        fresh.add(file);
        IntStream.range(0, seen.size())
            .filter(lane -> seen.get(lane).has(file))
            .forEach(lane -> lanes.get(lane).had().add(file.name()));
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
    FlowInput input = survey.input();
    contents.description().warnings().forEach(warn);
    if (!contents.left().isEmpty()) {
      CountedWarning.sum(List.of(ModifiedTimeConfig.changed(input.key(), contents.left())))
          .forEach(warn);
    }
    if (contents.description().columns().size() == 0) {
      return SourcePlanner.Unplanned.NO_COLUMNS;
    }
    List<List<SourceFile>> slices =
        planned.stream()
            .map(
                slice ->
                    slice.stream().filter(file -> !contents.left().contains(file.name())).toList())
            .toList();
    List<List<String>> splits = new ArrayList<>();
    long rows = 0;
    for (List<SourceFile> slice : slices) {
      Source.Splits division =
          folder.divide(slice, survey.workers(slices.size()), survey.mostSplits(slices.size()));
      splits.add(division.splits());
      rows += division.estimatedRows();
    }
    // Files that came late lie below the watermark, so that having reached them would prove
    // nothing.
    CursorValue goal =
        fresh.isEmpty() ? null : ModifiedTimeConfig.modified(fresh.get(fresh.size() - 1));
    FileIncrement increment =
        new FileIncrement(
            times.rules().cursor(),
            lanes,
            slices.stream().map(FileIncrement::encode).toList(),
            contents.memory(),
            goal != null && goal.isAbove(baseline.base().watermark()) ? goal : null,
            planned.stream().mapToInt(List::size).sum() == fresh.size());
    SourceProjection layout =
        SourceProjection.of(input, job.flow().outputsOf(input), contents.description());
    return new SourcePlanner.Planned(
        baseline,
        new ReadPlan(input, layout, increment, rows),
        splits,
        !fresh.isEmpty() || baseline.base().position() == null);
  }
}
