package dev.tidemark.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.SupportsForeignKeys;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Publishes the tables that foreign keys tie together, and their ledger rows, in one transaction.
 * Rows are inserted and updated from the parents to the children, and then deleted the other way.
 */
final class GroupPublisher {
  private record Member(TargetConnection target, SupportsForeignKeys.Delivery delivery) {
    SinkLoad load() {
      return delivery.load();
    }

    WriteErrorAdvice advice() {
      return new WriteErrorAdvice(target.table(), target.write());
    }
  }

  private final List<Member> members;
  private final boolean hasCycle;

  /** The member whose statements are running, and which an error is therefore about. */
  private Member current;

  /** {@code connect} must give every sink the same session. */
  GroupPublisher(
      List<SupportsForeignKeys.Delivery> deliveries,
      Function<WriteSpec, TargetConnection> connect) {
    members =
        deliveries.stream().map(each -> new Member(connect.apply(each.write()), each)).toList();
    current = members.get(0);
    hasCycle = current.target().write().commitGroup().orElseThrow().hasCycle();
  }

  List<RowCounts> publish() {
    List<RowCounts> counts;
    try {
      counts = commitWithSwapsIfNeeded();
    } catch (ValueMismatchException e) {
      throw e.explain(current.advice(), current.load());
    } catch (TidemarkException e) {
      throw current.advice().improve(e);
    }
    members.forEach(member -> use(member).stage().discard(member.load()));
    return counts;
  }

  private List<RowCounts> commitWithSwapsIfNeeded() {
    if (current.target().table().commitsOnDdl()) {
      members.forEach(member -> use(member).updateSchemaFirst(member.load()));
    }
    try {
      return commit(false);
    } catch (TidemarkException e) {
      if (!WriteErrorAdvice.isUniqueViolation(current.target().table(), e)) {
        throw e;
      }
      return commit(true);
    }
  }

  private TargetConnection use(Member member) {
    current = member;
    member.target().session().switchTo(member.target().write());
    return member.target();
  }

  private List<RowCounts> commit(boolean swaps) {
    members.forEach(
        member -> use(member).stage().preload(member.load(), member.delivery().receipts()));
    return current.target().transaction(() -> apply(swaps));
  }

  private List<RowCounts> apply(boolean swaps) {
    Map<Member, RowCounts> counts = new HashMap<>();
    List<Member> due = new ArrayList<>();
    for (Member member : members) {
      SinkLedger before = use(member).ledger().lock();
      if (before.hasPublished(member.load())) {
        counts.put(member, before.counts());
      } else {
        before.requireEpochOf(member.load());
        due.add(member);
      }
    }
    current.target().table().foreignKeys().ifPresent(keys -> keys.defer(hasCycle));
    List<Supplier<RowCounts>> deletes = new ArrayList<>();
    for (Member member : due) {
      TargetConnection target = use(member);
      deletes.add(
          new StagePublisher(target.schemaUpdater(member.load()), target.stage())
              .applyUpserts(member.delivery().receipts(), swaps));
    }
    for (int i = due.size() - 1; i >= 0; i--) {
      use(due.get(i));
      counts.put(due.get(i), deletes.get(i).get());
    }
    for (Member member : due) {
      RowCounts own = requireNonNull(counts.get(member));
      use(member).table().foreignKeys().ifPresent(keys -> keys.checkDeferred(hasCycle, own));
      member.target().ledger().commit(member.load(), member.delivery().position(), own);
    }
    return members.stream().map(member -> requireNonNull(counts.get(member))).toList();
  }
}
