package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.LogMemory;
import dev.tidemark.connectors.jdbc.LogReads;
import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.cursor.LogPositions;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.log.Follower;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.type.Column;
import dev.tidemark.core.type.Schema;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One follower's part in a pass: where it stands, and whether its table is still the one that it
 * knows.
 */
final class TableFollower {
  private final Session session;
  private final Follower follower;
  private final CapturedTable.Memory then;
  private final CapturedTable.Memory now;
  private final Set<Long> oids = new HashSet<>();
  private final Schema own;
  private long position;
  private boolean isLive = true;
  private boolean hasBegun;
  private boolean wasTruncated;

  /**
   * Whether the log names the table in place of its partitions, and so leaves out their TRUNCATEs.
   */
  private final boolean hidesParts;

  TableFollower(Session session, Follower follower, CapturedTable.Memory now) {
    this.session = session;
    this.follower = follower;
    this.now = now;
    then = LogMemory.read(follower.mark(), CapturedTable.Memory.class);
    position = follower.mark().position().number().longValue();
    CapturedTable table = new CapturedTable(session, read());
    own = PostgresTypes.describe(session, table.name());
    oids.add(now.table());
    Stream.concat(then.parts().stream(), now.parts().stream())
        .forEach(part -> oids.add(part.oid()));
    hidesParts = now.part(now.table()).isEmpty() && new Publications(session).goesByRoot(read());
    table.gap(then, now).ifPresent(this::fail);
    if (follower.takesDeletes()
        && then.parts().stream().anyMatch(part -> now.part(part.oid()).isEmpty())) {
      stop("a partition was dropped or detached, and its rows are not in the log as deletes");
    }
    follower.columns().names().forEach(this::checkColumn);
  }

  private void checkColumn(String name) {
    CapturedTable.Attribute column = now.column(name).orElse(null);
    if (column == null || !own.names().contains(name)) {
      fail(LogReads.altered(read()));
    } else if (then.column(name).filter(old -> old.number() != column.number()).isPresent()) {
      stop(
          Problem.show(name) + " is another column than it was, which the log does not tell apart");
    } else if (earlier(name).filter(old -> !old.type().equals(column.type())).isPresent()) {
      follower.remark(LogReads.retyped(read(), name));
    }
  }

  /** What a column was at the mark, unless it is newer. */
  Optional<CapturedTable.Attribute> earlier(String name) {
    return now.column(name)
        .flatMap(
            column ->
                then.columns().stream().filter(old -> old.number() == column.number()).findFirst());
  }

  Follower follower() {
    return follower;
  }

  Session session() {
    return session;
  }

  ReadSpec read() {
    return follower.table();
  }

  /** A column as the source describes it. */
  Column own(String name) {
    return own.get(own.indexOf(name));
  }

  CursorValue position() {
    return LogPositions.lsn(position);
  }

  boolean isLive() {
    return isLive;
  }

  boolean has(long oid) {
    return isLive && oids.contains(oid);
  }

  boolean wants(long commitStart) {
    return isLive && commitStart >= position;
  }

  /** Whether the transaction is new to it. */
  boolean begin(Instant time) {
    if (hasBegun) {
      return false;
    }
    follower.begin(time);
    hasBegun = true;
    return true;
  }

  void commit(CursorValue at) {
    if (isLive) {
      follower.commit(at);
      position = at.number().longValue();
    }
    hasBegun = false;
  }

  void rollback() {
    if (hasBegun) {
      follower.rollback();
    }
    hasBegun = false;
  }

  void truncate(Set<Long> emptied) {
    boolean isWhole =
        (hidesParts && emptied.contains(now.table()))
            || now.parts().stream().allMatch(part -> emptied.contains(part.oid()));
    if (isWhole) {
      follower.truncate();
      wasTruncated = true;
    } else if (follower.takesDeletes()) {
      stop("some of its partitions were truncated, and the log does not tell which rows they had");
    }
  }

  /** Ends a pass that went to its end. */
  void finish() {
    if (hidesParts
        && !wasTruncated
        && follower.takesDeletes()
        && then.parts().stream().anyMatch(part -> !now.parts().contains(part))) {
      stop(
          "a partition was truncated or rewritten, which a publication with"
              + " publish_via_partition_root does not tell");
    }
    follower.remember(LogMemory.write(now));
  }

  /** {@code why} completes "changes would be missed, because". */
  void stop(String why) {
    fail(ChangeLog.gap(read(), why));
  }

  void fail(Problem problem) {
    isLive = false;
    follower.fail(problem);
  }
}
