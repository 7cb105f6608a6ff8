package dev.tidemark.cli.output;

import static java.util.stream.Collectors.joining;

import dev.tidemark.project.unattended.WarningKinds;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Hides the silenced warnings, and joins those of one kind that a command has for many tables. */
public final class WarningDigest {
  private static final int MANY_TABLES = 3;
  private static final int NAMES_SHOWN = 10;

  /** A long run shows its warnings after this, and not only at its end. */
  private static final Duration LONGEST_HOLD = Duration.ofSeconds(20);

  private final Set<String> sources = new HashSet<>();
  private final Set<String> tables = new HashSet<>();
  private final Map<ErrorCode, List<Problem>> held = new LinkedHashMap<>();
  private Set<ErrorCode> silenced = Set.of();
  private boolean showsEach;
  private Instant heldSince = Instant.EPOCH;

  public synchronized void silence(Set<ErrorCode> codes) {
    silenced = codes;
  }

  /** Turns the joining off. */
  public synchronized void showEach(boolean each) {
    showsEach = each;
  }

  /** Adds entities that a warning may be about. */
  public synchronized void expect(Collection<String> read, Collection<String> written) {
    sources.addAll(read);
    tables.addAll(read);
    tables.addAll(written);
  }

  /** Returns whether the caller must not print a problem now. */
  synchronized boolean takes(Problem problem) {
    if (silenced.contains(problem.code())) {
      return true;
    }
    if (showsEach
        || sources.size() < MANY_TABLES
        || problem.code().exitCode() != 0
        || WarningKinds.isEvent(problem)
        || tableOf(problem).isEmpty()) {
      return false;
    }
    heldSince = held.isEmpty() ? Instant.now() : heldSince;
    held.computeIfAbsent(problem.code(), code -> new ArrayList<>()).add(problem);
    return true;
  }

  private Optional<String> tableOf(Problem warning) {
    return tables.stream()
        .filter(warning.what()::contains)
        .max(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
  }

  synchronized boolean isOverdue() {
    return !held.isEmpty() && heldSince.plus(LONGEST_HOLD).isBefore(Instant.now());
  }

  /** Returns the warnings to print for all that were taken. */
  synchronized List<Problem> release() {
    List<Problem> due = held.values().stream().flatMap(alike -> joined(alike).stream()).toList();
    held.clear();
    return due;
  }

  private List<Problem> joined(List<Problem> alike) {
    List<String> about =
        alike.stream().flatMap(warning -> tableOf(warning).stream()).distinct().toList();
    if (about.size() < MANY_TABLES) {
      return alike;
    }
    Problem first = alike.get(0);
    String others =
        about.stream().skip(1).limit(NAMES_SHOWN).collect(joining(", "))
            + (about.size() > NAMES_SHOWN + 1 ? ", ..." : "");
    String what = first.what() + "; likewise for " + (about.size() - 1) + " more tables: " + others;
    return List.of(
        new Problem(
            first.code(),
            what,
            first.place(),
            first.fix() + ". --debug shows the warning of each table"));
  }
}
