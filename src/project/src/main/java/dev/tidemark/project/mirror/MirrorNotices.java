package dev.tidemark.project.mirror;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * Words the warnings about a mirror's new tables, its lost tables, and those that it copies in
 * full.
 */
record MirrorNotices(MirrorSpec mirror) {
  /**
   * Returns at most one warning of each kind.
   *
   * @param loaded the tables that earlier runs have loaded
   * @param stateKeys every entity that has a record in state
   * @param byObstacle the tables that are copied in full, by the reason
   */
  List<Problem> of(
      List<MirrorTable> tables,
      List<MirrorTable> loaded,
      Set<String> stateKeys,
      Map<String, List<String>> byObstacle) {
    List<Problem> warnings = new ArrayList<>();
    List<String> present = keys(tables);
    List<String> added = present.stream().filter(key -> !stateKeys.contains(key)).toList();
    if (!loaded.isEmpty() && !added.isEmpty()) {
      warnings.add(
          warning(
              ErrorCode.NEW_TABLES,
              "has "
                  + (added.size() == 1 ? "a new table" : added.size() + " new tables")
                  + " to load: "
                  + String.join(", ", added),
              "none is needed; to leave a table out, add it to 'exclude'"));
    }
    List<String> gone = keys(loaded).stream().filter(key -> !present.contains(key)).toList();
    if (!gone.isEmpty()) {
      String[] reset = Stream.concat(Stream.of("reset"), gone.stream()).toArray(String[]::new);
      warnings.add(
          warning(
              ErrorCode.TABLES_GONE,
              "keeps the copy of what is gone from its source: " + String.join(", ", gone),
              "if that is as it should be, end this warning with " + Problem.command(reset)));
    }
    if (!byObstacle.isEmpty()) {
      StringJoiner reasons = new StringJoiner("; ");
      byObstacle.forEach(
          (why, keys) ->
              reasons.add(
                  String.join(", ", keys)
                      + ", because "
                      + (keys.size() > 1
                          ? why.replaceFirst("^it has", "they have")
                              .replaceFirst("it refers to$", "they refer to")
                          : why)));
      warnings.add(
          warning(
              ErrorCode.COPIED_IN_FULL,
              "copies in full on every run: " + reasons,
              "remove the cause, or give such a table read: { sync: { mode: full } } under"
                  + " 'overrides'"));
    }
    return warnings;
  }

  private static List<String> keys(List<MirrorTable> tables) {
    return tables.stream().map(table -> table.source().toString()).toList();
  }

  private Problem warning(ErrorCode code, String what, String fix) {
    return new Problem(
        code, "the mirror " + Problem.quote(mirror.name()) + " " + what, mirror.place(), fix);
  }
}
