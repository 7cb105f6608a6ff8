package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.Retries;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Runs {@code freshness} checks, by reading the newest value from a pipeline's first sink. */
public record FreshnessChecker(Backends backends, ProgressListener listener) {
  /** More than any time zone is ahead of UTC. Values further in the future are ignored. */
  private static final Duration MOST_AHEAD = Duration.ofDays(1);

  /** Returns a problem for each freshness check that fails, or that could not run. */
  public List<Problem> check(Flow flow) {
    List<Problem> problems = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (FlowOutput output : flow.outputs()) {
      boolean isFirstSink = seen.add(output.pipeline());
      for (DataCheck check : output.query().checks()) {
        if (isFirstSink && !check.appliesToSlice()) {
          try {
            FailureContext context = FailureContext.of(output.write());
            Retries.get(listener, context, () -> failure(flow, output, check))
                .ifPresent(problems::add);
          } catch (FailureContext.Failure e) {
            problems.add(e.problem());
          }
        }
      }
    }
    return problems;
  }

  private Optional<Problem> failure(Flow flow, FlowOutput output, DataCheck check) {
    ZoneId zone =
        flow.incrementalInputsOf(output).stream()
            .flatMap(input -> input.syncOptions().find(SyncOptions.TIMEZONE).stream())
            .findFirst()
            .orElse(ZoneOffset.UTC);
    Instant now = backends.clock().instant();
    CursorValue newest = newest(output, check, zone, now.plus(MOST_AHEAD)).orElse(null);
    Duration maxAge = check.options().get(DataCheck.MAX_AGE);
    if (newest != null && !lastMoment(newest, zone).plus(maxAge).isBefore(now)) {
      return Optional.empty();
    }
    String value = check.showsRows() ? " is " + newest + ", which" : "";
    String why =
        newest == null
            ? output.key() + " has no value yet"
            : "the newest value in " + output.key() + value + " is older than 'max_age'";
    return Optional.of(
        check.failed(output.pipeline(), why, "find out why the source has nothing newer"));
  }

  /** A date lasts until its day ends. */
  private static Instant lastMoment(CursorValue value, ZoneId zone) {
    if (value.isInfinite()) {
      return Instant.MIN;
    }
    DateTimes.Parsed moment = DateTimes.parse(value.toString()).orElseThrow();
    boolean isInstant = value.type().isZoned() || value.type() == CursorType.TEXT;
    return moment
        .local()
        .plusDays(moment.hasTime() ? 0 : 1)
        .atZone(isInstant ? ZoneOffset.UTC : zone)
        .toInstant();
  }

  private Optional<CursorValue> newest(
      FlowOutput output, DataCheck check, ZoneId zone, Instant limit) {
    // A DuckDB file cannot be open for writing and for reading at once.
    try (Sink sink = backends.sink(output.write())) {
      if (sink.ledger().lastCommit() == null) {
        return Optional.empty();
      }
    }
    try (Source target = backends.source(backends.readBack(output.write()))) {
      Schema columns = target.describe().columns();
      if (columns.size() == 0) {
        return Optional.empty();
      }
      FileLine place = check.options().place();
      Column column = columns.require(check.options().get(DataCheck.COLUMN), output.key(), place);
      CursorType type = CursorType.of(column).orElse(null);
      if (type == null || type.isNumber()) {
        throw new TidemarkException(
            ErrorCode.BAD_CURSOR,
            "'freshness' needs a date or a time, and "
                + Problem.quote(column.name())
                + " is "
                + column.type(),
            place,
            "name another column");
      }
      Cursor cursor = new Cursor(column.name(), type, null, zone);
      LocalDate lastDay = LocalDate.ofInstant(limit, ZoneOffset.UTC).plusDays(1);
      Interval past = Interval.upTo(Bound.including(type.parse(lastDay.toString())));
      Optional<CursorStatistics> statistics =
          type == CursorType.TEXT ? Optional.empty() : target.cursorStatistics(cursor);
      return statistics.isPresent()
          ? statistics.get().highest(past)
          : scan(target, column, cursor, past);
    }
  }

  private static Optional<CursorValue> scan(
      Source target, Column column, Cursor cursor, Interval past) {
    Cursor.Reader values = cursor.reader();
    AtomicReference<CursorValue> highest = new AtomicReference<>();
    Consumer<Batch> collect =
        batch -> {
          Vector vector = batch.vector(0);
          for (int row = 0; row < batch.rows(); row++) {
            CursorValue value = vector.isNull(row) ? null : values.read(vector, row);
            if (value != null && past.contains(value) && value.isAbove(highest.get())) {
              highest.set(value);
            }
          }
        };
    Schema columns = Schema.of(column);
    SourceProjection.readAll(target, new ScanRequest(columns, null), columns, collect);
    return Optional.ofNullable(highest.get());
  }
}
