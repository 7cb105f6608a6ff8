package dev.tidemark.project.mirror;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.SupportsForeignKeys;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.CommitGroup;
import dev.tidemark.spi.spec.EntityKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Groups the targets that foreign keys tie together, and puts the parents of each group first. */
final class CommitGroups {
  private final Map<EntityKey, CommitGroup> groups = new HashMap<>();
  private final Map<EntityKey, Problem> refused = new HashMap<>();
  private final FileLine place;

  CommitGroups(List<SupportsForeignKeys.ForeignKey> keys, FileLine place) {
    this.place = place;
    List<SupportsForeignKeys.ForeignKey> rest = new ArrayList<>(keys);
    while (!rest.isEmpty()) {
      List<SupportsForeignKeys.ForeignKey> own = new ArrayList<>();
      Set<EntityKey> tables = new TreeSet<>(Comparator.comparing(EntityKey::toString));
      tables.add(rest.get(0).child());
      for (int known = -1; known < own.size(); ) {
        known = own.size();
        rest.stream()
            .filter(key -> tables.contains(key.child()) || tables.contains(key.parent()))
            .forEach(own::add);
        rest.removeAll(own);
        own.forEach(key -> Collections.addAll(tables, key.child(), key.parent()));
      }
      order(tables, own);
    }
  }

  Optional<CommitGroup> of(EntityKey target) {
    return Optional.ofNullable(groups.get(target));
  }

  /** Why a target cannot be loaded, if its group has a cycle that nothing defers. */
  Optional<Problem> refusalOf(EntityKey target) {
    return Optional.ofNullable(refused.get(target));
  }

  private void order(Set<EntityKey> tables, List<SupportsForeignKeys.ForeignKey> keys) {
    boolean hasCycle = keys.stream().anyMatch(key -> key.child().equals(key.parent()));
    List<SupportsForeignKeys.ForeignKey> open = new ArrayList<>(keys);
    open.removeIf(key -> key.child().equals(key.parent()));
    List<EntityKey> waiting = new ArrayList<>(tables);
    List<EntityKey> ordered = new ArrayList<>();
    while (!waiting.isEmpty()) {
      EntityKey next =
          waiting.stream()
              .filter(table -> open.stream().noneMatch(key -> key.child().equals(table)))
              .findFirst()
              .orElse(null);
      if (next != null) {
        waiting.remove(next);
        ordered.add(next);
        open.removeIf(key -> key.parent().equals(next));
        continue;
      }
      List<SupportsForeignKeys.ForeignKey> cycle = cycleIn(open);
      Optional<SupportsForeignKeys.ForeignKey> deferred =
          cycle.stream().filter(SupportsForeignKeys.ForeignKey::deferrable).findFirst();
      if (deferred.isEmpty()) {
        tables.forEach(table -> refused.put(table, refusal(cycle)));
        return;
      }
      hasCycle = true;
      open.remove(deferred.get());
    }
    for (int rank = 0; rank < ordered.size(); rank++) {
      EntityKey table = ordered.get(rank);
      boolean isParent = keys.stream().anyMatch(key -> key.parent().equals(table));
      groups.put(table, new CommitGroup(ordered.get(0).toString(), rank, isParent, hasCycle));
    }
  }

  /** Every table of these keys has a parent, so following parents must come back to one of them. */
  private static List<SupportsForeignKeys.ForeignKey> cycleIn(
      List<SupportsForeignKeys.ForeignKey> keys) {
    List<SupportsForeignKeys.ForeignKey> path = new ArrayList<>();
    SupportsForeignKeys.ForeignKey step = keys.get(0);
    while (!path.contains(step)) {
      path.add(step);
      EntityKey parent = step.parent();
      step = keys.stream().filter(key -> key.child().equals(parent)).findFirst().orElseThrow();
    }
    return path.subList(path.indexOf(step), path.size());
  }

  private Problem refusal(List<SupportsForeignKeys.ForeignKey> cycle) {
    String tables =
        cycle.stream().map(key -> key.child() + " -> ").collect(joining()) + cycle.get(0).child();
    return new Problem(
        ErrorCode.KEY_CYCLE,
        "the target's foreign keys form the cycle " + tables + ", and none of them can be deferred",
        place,
        "in the target, run " + cycle.get(0).deferStatement());
  }
}
