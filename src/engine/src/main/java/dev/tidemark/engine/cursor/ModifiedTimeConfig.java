package dev.tidemark.engine.cursor;

import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.spi.SourceFile;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeKind;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies an entity's sync options to the modified times of its files. */
public record ModifiedTimeConfig(CursorConfig config) {
  private static final Column MODIFIED =
      Column.of("modified_time", DataType.of(TypeKind.TIMESTAMPTZ));

  /** Refuses settings that do not suit a time. */
  public static ModifiedTimeConfig of(FlowInput input) {
    return new ModifiedTimeConfig(CursorConfig.of(input, MODIFIED));
  }

  public static CursorValue modified(SourceFile file) {
    return at(file.micros());
  }

  private static CursorValue at(long micros) {
    return new CursorValue(CursorType.TIMESTAMPTZ, BigDecimal.valueOf(micros));
  }

  /** The modified times that {@code initial} and {@code until} allow. */
  public Interval wanted(Instant now) {
    Optional<CursorValue> until =
        config.untilNow()
            ? Optional.of(at(now.toEpochMilli() * 1000 + 999))
            : config.value(SyncOptions.UNTIL);
    return config.allowedRange(null).and(Interval.upTo(until.map(Bound::including).orElse(null)));
  }

  public boolean isYoung(SourceFile file, Instant now) {
    return config
        .input()
        .read()
        .minAge()
        .filter(age -> Duration.between(file.modified(), now).compareTo(age) < 0)
        .isPresent();
  }

  /**
   * Divides files into windows of {@code max_window}. Files that were modified at or before the
   * watermark go in the first window.
   *
   * @param files sorted by modified time
   * @return between one and {@code maxSlices} slices, which may leave out the newest files
   */
  public List<List<SourceFile>> slices(
      List<SourceFile> files, @Nullable CursorValue watermark, int maxSlices) {
    if (files.isEmpty() || !config.isWindowed()) {
      return List.of(files);
    }
    Vector times = new Vector(MODIFIED.type());
    files.forEach(file -> times.addLong(file.micros()));
    CursorStatistics statistics = new ScannedCursorStatistics(config, each -> each.accept(times));
    CursorValue newest = modified(files.get(files.size() - 1));
    CursorWindows windows = new CursorWindows(config, statistics, newest);
    List<List<SourceFile>> slices = new ArrayList<>();
    CursorValue top = watermark;
    for (int start = 0; start < files.size() && slices.size() < maxSlices; ) {
      top = windows.after(top).map(Interval::upper).map(Bound::value).orElse(null);
      int end = start;
      while (end < files.size() && (top == null || !modified(files.get(end)).isAbove(top))) {
        end++;
      }
      slices.add(files.subList(start, end));
      start = end;
    }
    return slices;
  }

  /** The warning for files that are younger than {@code min_age}. */
  public CountedWarning young(List<SourceFile> files) {
    String what =
        "'min_age' leaves "
            + CountedWarning.COUNT
            + " of "
            + config.input().key()
            + " for a later run";
    return filesLeft(what, files.get(0).name(), files.size(), "none is needed");
  }

  /** The warning for files that changed after they were listed. */
  public static CountedWarning changed(EntityKey entity, Collection<String> names) {
    return filesLeft(
        CountedWarning.COUNT
            + " of "
            + entity
            + " changed or vanished during this run, and must wait for the next",
        Collections.min(names),
        names.size(),
        "none is needed; if files are written slowly, set 'min_age' to longer than a writer may"
            + " pause");
  }

  private static CountedWarning filesLeft(String what, String firstFile, int count, String fix) {
    Problem problem = new Problem(ErrorCode.FILES_LEFT, what, FileLine.of(firstFile), fix);
    return new CountedWarning(problem, "file", count);
  }
}
