package dev.tidemark.engine.cursor;

import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.spi.SourceFile;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.Bound;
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

/** The settings of an entity that goes by modified time, applied to its files. */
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

  /** The times that {@code initial} and {@code until} admit. */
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
   * Cuts files into the windows that {@code max_window} gives a cursor. Those at or before the
   * watermark go with the first.
   *
   * @param files in order
   * @return from one slice to {@code most}, which need not hold all the files
   */
  public List<List<SourceFile>> slices(
      List<SourceFile> files, @Nullable CursorValue watermark, int most) {
    if (files.isEmpty() || !config.isWindowed()) {
      return List.of(files);
    }
    Vector times = new Vector(MODIFIED.type());
    files.forEach(file -> times.addLong(file.micros()));
    CursorWindows windows =
        new CursorWindows(
            config,
            new ScannedCursorStatistics(config, values -> values.accept(times)),
            modified(files.get(files.size() - 1)));
    List<List<SourceFile>> slices = new ArrayList<>();
    CursorValue top = watermark;
    for (int start = 0; start < files.size() && slices.size() < most; ) {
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

  /** Of files that are younger than {@code min_age}. */
  public CountedWarning young(List<SourceFile> files) {
    return new CountedWarning(
        new Problem(
            ErrorCode.FILES_LEFT,
            "'min_age' leaves "
                + CountedWarning.COUNT
                + " of "
                + config.input().key()
                + " for a later run",
            FileLine.of(files.get(0).name()),
            "none is needed"),
        "file",
        files.size());
  }

  /** Of files that are no longer as they were listed. */
  public static CountedWarning changed(EntityKey entity, Collection<String> names) {
    return new CountedWarning(
        new Problem(
            ErrorCode.FILES_LEFT,
            CountedWarning.COUNT
                + " of "
                + entity
                + " changed or vanished during this run, and must wait for the next",
            FileLine.of(Collections.min(names)),
            "none is needed; if files are written slowly, set 'min_age' to longer than a writer may"
                + " pause"),
        "file",
        names.size());
  }
}
