package dev.tidemark.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Processes that are timed in turn, round after round, so that a slow spell of the machine hits all
 * of them.
 */
final class Race {
  /** Gets ready, untimed, and gives the process to time. */
  interface Entrant {
    ProcessBuilder prepare(int round) throws IOException, InterruptedException;
  }

  /** Gets ready, and times something other than one whole process. */
  interface Measurement {
    Rig.Timed take(int round) throws IOException, InterruptedException;
  }

  private final Rig rig;
  private final Map<String, Measurement> entrants = new LinkedHashMap<>();
  private final Map<String, List<Rig.Timed>> results = new LinkedHashMap<>();

  Race(Rig rig) {
    this.rig = rig;
  }

  Race with(String name, Entrant entrant) {
    return measuring(name, round -> rig.time(entrant.prepare(round)));
  }

  Race measuring(String name, Measurement measurement) {
    entrants.put(name, measurement);
    return this;
  }

  Race run(int rounds) throws IOException, InterruptedException {
    for (int round = 1; round <= rounds; round++) {
      for (Map.Entry<String, Measurement> entrant : entrants.entrySet()) {
        results
            .computeIfAbsent(entrant.getKey(), name -> new ArrayList<>())
            .add(entrant.getValue().take(round));
      }
    }
    results.forEach(
        (name, timed) ->
            Rig.say(
                "  %-28s median %6.2f s, CPU %6.2f s, peak %4d MB; rounds: %s",
                name,
                seconds(name),
                cpuSeconds(name),
                timed.stream().mapToLong(Rig.Timed::peakMegabytes).max().orElse(0),
                timed.stream()
                    .map(each -> String.format(Locale.ROOT, "%.2f", each.seconds()))
                    .collect(joining(" "))));
    return this;
  }

  List<Rig.Timed> roundsOf(String name) {
    return requireNonNull(results.get(name));
  }

  double seconds(String name) {
    return Rig.median(roundsOf(name).stream().map(Rig.Timed::seconds).toList());
  }

  private double cpuSeconds(String name) {
    return Rig.median(roundsOf(name).stream().map(Rig.Timed::cpuSeconds).toList());
  }

  /** Prints the rows that each entrant moved for a second of its own CPU time. */
  Race perCpuSecond(long rows) {
    results
        .keySet()
        .forEach(
            name -> Rig.say("  %-28s %,10.0f rows per CPU second", name, rows / cpuSeconds(name)));
    return this;
  }

  /** Prints the ratio of two medians, if both ran. */
  Race ratio(String name, String yardstick) {
    if (results.containsKey(name) && results.containsKey(yardstick)) {
      Rig.say("%s: %.2f times %s", name, seconds(name) / seconds(yardstick), yardstick);
    }
    return this;
  }
}
