package dev.tidemark.beam;

import dev.tidemark.api.Tidemark;
import dev.tidemark.project.SettingsJoiner;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.EntityKey;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/**
 * An entity of a project, and the settings that a program has given for it so far.
 *
 * @param label names the transform in the runner's console and in errors
 */
record EntitySettings(Tidemark project, EntityKey key, String label, ConfigNode.Mapping given) {
  static EntitySettings of(Tidemark project, String verb, String connection, String entity) {
    EntityKey key = new EntityKey(connection, entity);
    String label = "TidemarkIO." + verb + "(" + key + ")";
    return new EntitySettings(project, key, label, ConfigNode.Mapping.empty(FileLine.of(label)));
  }

  EntitySettings with(Map<String, ?> more) {
    ConfigNode.Mapping added = ConfigNode.of(more, given.place()).asMapping("settings");
    return new EntitySettings(
        project, key, label, SettingsJoiner.join(key.toString(), given, added));
  }

  TidemarkException error(ErrorCode code, String what, String fix) {
    return new TidemarkException(code, what, given.place(), fix);
  }

  /** Writes a duration as a setting takes it, in the largest unit that loses nothing. */
  static String text(Duration duration) {
    List<String> suffixes = List.of("d", "h", "m", "s", "ms");
    List<ChronoUnit> units =
        List.of(
            ChronoUnit.DAYS,
            ChronoUnit.HOURS,
            ChronoUnit.MINUTES,
            ChronoUnit.SECONDS,
            ChronoUnit.MILLIS);
    for (int i = 0; i < units.size() && !duration.isNegative(); i++) {
      if (duration.truncatedTo(units.get(i)).equals(duration)) {
        return duration.dividedBy(units.get(i).getDuration()) + suffixes.get(i);
      }
    }
    throw TidemarkException.usage(
        "the duration " + duration + " is negative, or has a fraction of a millisecond",
        "give one such as Duration.ofDays(7)");
  }
}
