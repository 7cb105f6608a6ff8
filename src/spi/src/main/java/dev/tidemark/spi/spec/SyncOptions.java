package dev.tidemark.spi.spec;

import dev.tidemark.spi.batch.DateTimes;
import dev.tidemark.spi.batch.ValueParser;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.FileLine;
import java.io.Serializable;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The {@code sync:} map of a read. Values that depend on the cursor's type stay text until it is
 * known.
 *
 * @param wasChosen whether a run chose the mode, because the project says {@code auto}
 */
public record SyncOptions(Options options, boolean wasChosen) implements Serializable {
  private static final OptionType<String> DISTANCE =
      OptionType.scalar(
          "a duration such as 7d, or a number, above zero",
          text ->
              Optional.of(text)
                  .filter(
                      t ->
                          t.matches(".*[1-9].*")
                              && (OptionType.duration(t).isPresent()
                                  || t.matches("\\d+(\\.\\d+)?"))));
  private static final OptionType<String> VALUE =
      OptionType.scalar(
          "a number, or an ISO date or time",
          text ->
              Optional.of(text)
                  .filter(t -> ValueParser.isNumber(t) || DateTimes.parse(t).isPresent()));

  public static final Option<String> MODE =
      Option.of(
              "mode",
              OptionType.oneOf("full", "incremental", "cdc", "auto"),
              "What each run reads.")
          .orElse("full");
  public static final Option<String> CURSOR =
      Option.of(
          "cursor",
          OptionType.NAME,
          "The column that rises when a row is added or changed. Without one, files go by their"
              + " modified time.");
  public static final Option<String> MAX_WINDOW =
      Option.of("max_window", DISTANCE, "The width of one slice.");
  public static final Option<String> INITIAL =
      Option.of("initial", VALUE, "The first load starts after this value.");
  public static final Option<String> UNTIL =
      Option.of(
          "until",
          new OptionType<>(
              "a number, an ISO date or time, or now",
              node ->
                  OptionType.oneOf("now")
                      .reader()
                      .apply(node)
                      .or(() -> VALUE.reader().apply(node))),
          "No row past this value is loaded.");
  public static final Option<String> LOOKBACK =
      Option.of(
          "lookback",
          DISTANCE,
          "Reads this far back again, and delivers the rows that are new or different.");
  public static final Option<String> ON_NULL_CURSOR =
      Option.of(
          "on_null_cursor",
          OptionType.oneOf("skip", "fail", "load"),
          "Never load them, stop, or load them on every run. If absent, the first load takes"
              + " them.");
  public static final Option<Integer> MAX_OVERLAP_ROWS =
      Option.of(
              "max_overlap_rows",
              OptionType.number(1, 10_000_000),
              "How many delivered rows are remembered.")
          .orElse(100_000);
  public static final Option<ZoneId> TIMEZONE =
      Option.of(
          "timezone",
          OptionType.scalar("a time zone such as Europe/Berlin", SyncOptions::zone),
          "The zone of a date cursor, or of a cursor that has none.");
  public static final Option<Boolean> HOLD_BACK =
      Option.of(
              "hold_back",
              OptionType.FLAG,
              "Whether rows of a date cursor wait until their day has ended.")
          .orElse(true);
  public static final Option<String> CURSOR_FORMAT =
      Option.of(
          "cursor_format",
          OptionType.scalar(
              "a `java.time` pattern", text -> DateTimes.format(text).map(valid -> text)),
          "How a text cursor is written. ISO if absent.");

  public static final Option<Duration> MIN_AGE =
      Option.of(
          "min_age",
          OptionType.DURATION,
          "With no cursor, a file that is younger than this is left for a later run.");

  public static final Option<String> SLOT =
      Option.of(
          "slot",
          OptionType.matching("up to 63 small letters, digits and _", "[a-z0-9_]{1,63}"),
          "With `cdc` on PostgreSQL, a replication slot to use in place of the connection's own.");
  public static final Option<Integer> SLICE_CHANGES =
      Option.of(
              "slice_changes",
              OptionType.number(1, 1_000_000_000),
              "With `cdc`, a slice ends at the first commit after this many changes.")
          .orElse(1_000_000);

  public static final List<Option<?>> OPTIONS =
      List.of(
          MODE,
          CURSOR,
          MAX_WINDOW,
          INITIAL,
          UNTIL,
          LOOKBACK,
          ON_NULL_CURSOR,
          MAX_OVERLAP_ROWS,
          TIMEZONE,
          HOLD_BACK,
          CURSOR_FORMAT,
          MIN_AGE,
          SLOT,
          SLICE_CHANGES,
          Option.ignored("poll_idle_timeout"));

  public boolean followsLog() {
    return options.get(MODE).equals("cdc");
  }

  /** Whether a run is to choose the mode. */
  public boolean isAuto() {
    return options.get(MODE).equals("auto");
  }

  public boolean mayFollowLog() {
    return followsLog() || isAuto();
  }

  /** Replaces {@code auto} with a mode, and drops the settings that this mode does not use. */
  SyncOptions as(String mode, @Nullable String cursor) {
    List<Option<?>> used =
        switch (mode) {
          case "cdc" -> List.of(SLOT, SLICE_CHANGES);
          case "full" -> List.of();
          default ->
              cursor == null
                  ? List.of(MAX_WINDOW, INITIAL, UNTIL, MIN_AGE)
                  : OPTIONS.stream()
                      .filter(option -> !List.of(SLOT, SLICE_CHANGES, MIN_AGE).contains(option))
                      .toList();
        };
    Map<String, Serializable> values = new TreeMap<>(options.values());
    values.keySet().retainAll(used.stream().map(Option::name).toList());
    values.put(MODE.name(), mode);
    if (cursor != null) {
      values.put(CURSOR.name(), cursor);
    }
    Map<String, FileLine> places = new TreeMap<>();
    values
        .keySet()
        .forEach(name -> places.put(name, options.places().getOrDefault(name, options.place())));
    return new SyncOptions(new Options(values, places, options.place()), true);
  }

  /** Whether each run reads the files that are new or modified. */
  public boolean usesModifiedTime() {
    return options.get(MODE).equals("incremental") && !options.has(CURSOR);
  }

  /** Refuses the settings that need a cursor, for an entity that has none in YAML or in SQL. */
  public void requireNoCursorSettings() {
    options.refuseWithFix(
        usesModifiedTime() ? "to a read with a cursor" : "to an incremental read",
        options.has(MODE)
            ? "remove it"
            : "add mode: incremental and a 'cursor' beside it, or remove it to read in full",
        LOOKBACK,
        ON_NULL_CURSOR,
        MAX_OVERLAP_ROWS,
        TIMEZONE,
        HOLD_BACK,
        CURSOR_FORMAT);
  }

  private static Optional<ZoneId> zone(String name) {
    try {
      return Optional.of(ZoneId.of(name));
    } catch (DateTimeException unknown) {
      return Optional.empty();
    }
  }
}
