package dev.tidemark.engine.cursor;

import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.query.WatermarkBounds;
import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.type.Column;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An entity's cursor column, and its sync options parsed as values of the cursor's type. */
public record CursorConfig(FlowInput input, Cursor cursor) {
  /** Refuses a column that cannot be a cursor, and settings that do not suit its type. */
  public static CursorConfig of(FlowInput input, Column column) {
    Options sync = input.syncOptions();
    CursorType type = typeOf(input, column);
    if (type != CursorType.DATE) {
      sync.refuse("to a date cursor", SyncOptions.HOLD_BACK);
    }
    if (type != CursorType.TEXT) {
      sync.refuse("to a text cursor", SyncOptions.CURSOR_FORMAT);
    }
    if (type.isNumber()) {
      sync.refuse("to a cursor of dates or times", SyncOptions.TIMEZONE);
    }
    String format = sync.find(SyncOptions.CURSOR_FORMAT).orElse(null);
    ZoneId zone = sync.find(SyncOptions.TIMEZONE).orElse(null);
    CursorConfig config = new CursorConfig(input, new Cursor(column.name(), type, format, zone));
    config.requireUsable();
    return config;
  }

  private static CursorType typeOf(FlowInput input, Column column) {
    CursorType type = CursorType.of(column).orElse(null);
    String sql = column.nativeType() == null ? null : column.nativeType().sql();
    boolean holdsText = sql == null || sql.matches("(?is).*(text|char|clob).*");
    if (type != null && (type != CursorType.TEXT || holdsText)) {
      return type;
    }
    throw new TidemarkException(
        ErrorCode.BAD_CURSOR,
        "the cursor "
            + Problem.quote(column.name())
            + " of "
            + input.key()
            + " has the type "
            + (sql == null ? column.type() : sql)
            + ", which cannot tell new rows from old",
        input.cursorPlace(),
        "choose a number, a date or a timestamp, or CAST the column to one in the read's 'query'");
  }

  private void requireUsable() {
    Stream.of(SyncOptions.MAX_WINDOW, SyncOptions.LOOKBACK).forEach(this::distance);
    Optional<CursorValue> initial = value(SyncOptions.INITIAL);
    Optional<CursorValue> until = untilNow() ? Optional.empty() : value(SyncOptions.UNTIL);
    if (initial.isPresent() && until.isPresent() && !until.get().isAbove(initial.get())) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          "'until' is not past 'initial', so no row could be loaded",
          sync().placeOf(SyncOptions.UNTIL),
          "correct one of them");
    }
  }

  Options sync() {
    return input.syncOptions();
  }

  int overlapLimit() {
    return sync().get(SyncOptions.MAX_OVERLAP_ROWS);
  }

  /** The lower bound that is {@code lookback} below a value, or at the value without a lookback. */
  Bound lookbackFrom(CursorValue value) {
    BigDecimal lookback = distance(SyncOptions.LOOKBACK).orElse(BigDecimal.ZERO);
    return Bound.including(value.plus(lookback.negate()));
  }

  /** Whether rows that are dated today must wait until the day has ended. */
  boolean holdsBack() {
    return cursor.type() == CursorType.DATE && sync().get(SyncOptions.HOLD_BACK);
  }

  boolean untilNow() {
    return !cursor.type().isNumber() && sync().find(SyncOptions.UNTIL).orElse("").equals("now");
  }

  Optional<CursorValue> value(Option<String> option) {
    return sync()
        .find(option)
        .map(text -> parse(Problem.quote(option.name()), text, sync().placeOf(option)));
  }

  /**
   * Parses a cursor value that a user gave. A time without an offset is in the cursor's zone.
   *
   * @param what names the value in an error
   */
  public CursorValue parse(String what, String text, @Nullable FileLine place) {
    CursorType type = cursor.type();
    DateTimes.Parsed time = type.isNumber() ? null : DateTimes.parse(text).orElse(null);
    ZoneId zone = cursor.zone();
    if (time != null && zone != null && type != CursorType.DATE) {
      if (type.isZoned() || type == CursorType.TEXT) {
        return type.at(time, zone);
      }
      if (time.offset() != null) {
        ZonedDateTime inZone = time.local().atOffset(time.offset()).atZoneSameInstant(zone);
        return type.parse(inZone.toLocalDateTime().toString());
      }
    }
    try {
      CursorValue value = type.parse(text);
      if (type == CursorType.INTEGER && value.number().compareTo(new BigDecimal(text)) != 0) {
        throw invalidValue(what, text, place, "a whole number");
      }
      return value;
    } catch (ValueException e) {
      throw invalidValue(
          what,
          text,
          place,
          type == CursorType.ROWVERSION
              ? "hex digits, as in 0x00000000000007D1"
              : type.isNumber() ? "a number" : "an ISO date or time, as in 2025-01-31T09:00:00");
    }
  }

  /** Reads an option that is a distance between cursor values, such as {@code lookback}. */
  Optional<BigDecimal> distance(Option<String> option) {
    return sync().find(option).map(text -> parseDistance(option, text));
  }

  private BigDecimal parseDistance(Option<String> option, String text) {
    CursorType type = cursor.type();
    String expected =
        switch (type) {
          case INTEGER, ROWVERSION -> "a whole number";
          case DECIMAL -> "a number";
          case DATE -> "whole days, as in 7d";
          default -> "a duration, as in 2h";
        };
    String digits = type == CursorType.DECIMAL ? "[\\d.]+" : "\\d+";
    Optional<BigDecimal> distance =
        type.isNumber()
            ? Optional.of(text).filter(number -> number.matches(digits)).map(BigDecimal::new)
            : OptionType.duration(text).flatMap(type::distance);
    return distance.orElseThrow(
        () -> invalidValue(Problem.quote(option.name()), text, sync().placeOf(option), expected));
  }

  private TidemarkException invalidValue(
      String what, String text, @Nullable FileLine place, String expected) {
    return new TidemarkException(
        ErrorCode.BAD_VALUE,
        what
            + " is "
            + Problem.quote(text)
            + ", which does not suit the "
            + cursor.type().label()
            + " cursor "
            + Problem.quote(cursor.column()),
        place,
        "give " + expected);
  }

  /** The cursor values that {@code initial}, or the comparisons in the SQL, allow next. */
  Interval allowedRange(@Nullable CursorValue watermark) {
    WatermarkBounds bounds = input.bounds();
    if (bounds != null) {
      return bounds.evaluate(cursor.type(), watermark);
    }
    return Interval.above(watermark == null ? value(SyncOptions.INITIAL).orElse(null) : watermark);
  }

  /** The range of rows that a sink at this watermark should have. */
  public CursorRange expectedRange(@Nullable CursorValue watermark) {
    return new CursorRange(
        cursor,
        watermark == null
            ? List.of()
            : List.of(new Interval(allowedRange(null).lower(), Bound.including(watermark))),
        !sync().find(SyncOptions.ON_NULL_CURSOR).orElse("").matches("skip|load"));
  }

  /** Whether the SQL limits each slice with an upper bound that depends on the watermark. */
  boolean hasCeiling() {
    return input.bounds() != null && input.bounds().hasCeiling();
  }

  /** Whether new rows are divided into windows, each of which is a slice. */
  public boolean isWindowed() {
    return hasCeiling() || sync().has(SyncOptions.MAX_WINDOW);
  }

  Problem problem(ErrorCode code, String what, String fix) {
    return new Problem(code, what, input.cursorPlace(), fix);
  }

  /** Formats a row count for a message, as in "3 rows of app.orders". */
  String rows(long count) {
    return String.format(
        Locale.ROOT, "%,d %s of %s", count, count == 1 ? "row" : "rows", input.key());
  }
}
