package dev.tidemark.pipelines.verify;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.batch.DateTimes;
import dev.tidemark.core.connector.ScanRequest;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.cursor.Bound;
import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.cursor.CursorStatistics;
import dev.tidemark.core.cursor.CursorType;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.Interval;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.DataCheck;
import dev.tidemark.core.project.SyncOptions;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Schema;
import dev.tidemark.pipelines.flow.Flow;
import dev.tidemark.pipelines.flow.FlowOutput;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.job.FailureContext;
import dev.tidemark.pipelines.job.ProgressListener;
import dev.tidemark.pipelines.job.Retries;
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

/** Tests the newest value that a pipeline has loaded so far, by asking its first sink. */
public record FreshnessChecker(Backends backends, ProgressListener observer) {
  /** Further than any zone is ahead. A value past that says nothing of when it was loaded. */
  private static final Duration MOST_AHEAD = Duration.ofDays(1);

  /** A problem for each such check of a flow that fails, or could not run. */
  public List<Problem> check(Flow flow) {
    List<Problem> problems = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (FlowOutput output : flow.outputs()) {
      if (seen.add(output.query().name())) {
        output.query().checks().stream()
            .filter(check -> !check.isOfSlice())
            .forEach(
                check -> {
                  try {
                    Retries.get(
                            observer,
                            () ->
                                FailureContext.of(output.write())
                                    .get(() -> failure(flow, output, check)))
                        .ifPresent(problems::add);
                  } catch (FailureContext.Failure fault) {
                    problems.add(fault.problem());
                  }
                });
      }
    }
    return problems;
  }

  private Optional<Problem> failure(Flow flow, FlowOutput output, DataCheck check) {
    ZoneId zone =
        flow.incrementsOf(output).stream()
            .flatMap(input -> input.read().sync().options().find(SyncOptions.TIMEZONE).stream())
            .findFirst()
            .orElse(ZoneOffset.UTC);
    Instant now = backends.clock().instant();
    Optional<CursorValue> newest = newest(output, check, zone, now.plus(MOST_AHEAD));
    Duration most = check.options().get(DataCheck.MAX_AGE);
    if (newest.filter(value -> !lastMoment(value, zone).plus(most).isBefore(now)).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        check.failed(
            output.query().name(),
            newest
                .map(
                    value ->
                        "the newest value in "
                            + output.key()
                            + (check.showsRows() ? " is " + value + ", which" : "")
                            + " is older than 'max_age'")
                .orElse(output.key() + " has no value yet"),
            "find out why the source has nothing newer"));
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
    try (Source target = backends.source(Targets.of(output.write()))) {
      Schema columns = target.describe().columns();
      if (columns.size() == 0) {
        return Optional.empty();
      }
      Column column =
          columns.require(
              check.options().get(DataCheck.COLUMN), output.key(), check.options().place());
      CursorType type =
          CursorType.of(column)
              .filter(found -> !found.isNumber())
              .orElseThrow(
                  () ->
                      new TidemarkException(
                          ErrorCode.BAD_CURSOR,
                          "'freshness' needs a date or a time, and "
                              + Problem.show(column.name())
                              + " is "
                              + column.type(),
                          check.options().place(),
                          "name another column"));
      Cursor cursor = new Cursor(column.name(), type, null, zone);
      Interval past =
          Interval.upTo(
              Bound.including(
                  type.parse(LocalDate.ofInstant(limit, ZoneOffset.UTC).plusDays(1).toString())));
      Optional<CursorStatistics> axis =
          type == CursorType.TEXT ? Optional.empty() : target.axis(cursor);
      return axis.isPresent() ? axis.get().highest(past) : scan(target, column, cursor, past);
    }
  }

  private static Optional<CursorValue> scan(
      Source target, Column column, Cursor cursor, Interval past) {
    ScanRequest scan = new ScanRequest(Schema.of(column), null);
    Cursor.Reader values = cursor.reader();
    CursorValue highest = null;
    for (String split : target.divide(scan, 1, 1).splits()) {
      try (BatchReader reader = target.read(scan, split)) {
        for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
          for (int row = 0; row < batch.rows(); row++) {
            CursorValue value =
                batch.vector(0).isNull(row) ? null : values.read(batch.vector(0), row);
            highest =
                value != null && past.contains(value) ? CursorValue.max(highest, value) : highest;
          }
        }
      }
    }
    return Optional.ofNullable(highest);
  }
}
