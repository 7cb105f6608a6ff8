package dev.tidemark.cli.output;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.cursor.CursorValue;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Numbers, values and tables as they are shown. */
public final class DisplayFormat {
  private DisplayFormat() {}

  public static String number(long value) {
    return value >= 0 && value < 1000
        ? Long.toString(value)
        : String.format(Locale.ROOT, "%,d", value);
  }

  public static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }

  public static String value(@Nullable CursorValue value) {
    return value == null ? "none" : value.toString();
  }

  public static String changes(RowCounts counts) {
    return number(counts.inserted())
        + " inserted, "
        + number(counts.updated())
        + " updated, "
        + number(counts.deleted())
        + " deleted";
  }

  /** In UTC, to the second. */
  public static String moment(Instant at) {
    return at.truncatedTo(ChronoUnit.SECONDS).toString().replace('T', ' ').replace("Z", "");
  }

  public static String bytes(long count) {
    List<String> units = List.of("kB", "MB", "GB", "TB");
    int unit = Math.min(units.size(), (Long.toString(count).length() - 1) / 3);
    return unit == 0
        ? count + " B"
        : String.format(Locale.ROOT, "%.1f %s", count / Math.pow(1000, unit), units.get(unit - 1));
  }

  public static String time(Duration duration) {
    if (duration.toMinutes() == 0) {
      return String.format(Locale.ROOT, "%.1f s", duration.toMillis() / 1000.0);
    }
    if (duration.toDays() > 1) {
      return number(duration.toDays()) + " days";
    }
    return duration.toHours() == 0
        ? duration.toMinutes() + " min " + duration.toSecondsPart() + " s"
        : duration.toHours() + " h " + duration.toMinutesPart() + " min";
  }

  /** Rows under a header, with each column as wide as its longest cell. */
  public static List<String> table(List<String> header, List<List<String>> rows) {
    List<List<String>> all = Stream.concat(Stream.of(header), rows.stream()).toList();
    int[] widths =
        IntStream.range(0, header.size())
            .map(i -> all.stream().mapToInt(row -> row.get(i).length()).max().orElse(0))
            .toArray();
    return all.stream()
        .map(
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - row.get(i).length()))
                    .collect(joining("  "))
                    .stripTrailing())
        .toList();
  }
}
