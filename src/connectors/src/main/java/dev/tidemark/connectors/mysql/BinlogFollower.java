package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.LogMemory;
import dev.tidemark.connectors.jdbc.LogReads;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.log.Follower;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.Remark;
import dev.tidemark.core.project.ReadSpec;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One follower's part in a pass: which events are its own, and which of its columns they hold. */
final class BinlogFollower {
  private final Follower follower;
  private final LoggedTable table;
  private final ServerText server;
  private final LoggedTable.Memory then;
  private final List<LoggedTable.Declared> now;
  private final BiPredicate<String, String> isNamed;
  private final Map<ByteBuffer, Optional<LoggedCells>> layouts = new HashMap<>();
  private boolean isLive = true;

  BinlogFollower(Follower follower, LoggedTable table, ServerText server) {
    this.follower = follower;
    this.table = table;
    this.server = server;
    then = LogMemory.read(follower.mark(), LoggedTable.Memory.class);
    now = table.columns();
    BiPredicate<String, String> same =
        table.ignoresCase() ? String::equalsIgnoreCase : String::equals;
    String ownSchema = table.schema();
    String ownName = table.name();
    isNamed =
        (schema, name) ->
            same.test(schema, ownSchema) && (name.isEmpty() || same.test(name, ownName));
    for (LoggedTable.Declared old : then.columns()) {
      if (follower.columns().names().contains(old.name()) && !now.contains(old)) {
        follower.remark(LogReads.retyped(read(), old.name()));
      }
    }
  }

  /** Asked once the end of the pass is fixed, so that the columns are those of that position. */
  void requireUnaltered() {
    if (!now.equals(table.columns())
        || !now.stream()
            .map(LoggedTable.Declared::name)
            .toList()
            .containsAll(follower.columns().names())) {
      fail(LogReads.altered(read()));
    }
  }

  Follower follower() {
    return follower;
  }

  LoggedTable table() {
    return table;
  }

  ReadSpec read() {
    return follower.table();
  }

  CursorValue position() {
    return follower.mark().position();
  }

  boolean isLive() {
    return isLive;
  }

  boolean is(String schema, String name) {
    return isNamed.test(schema, name);
  }

  void enter(BinlogPass.Origin file) {
    if (file.server() != then.file().server()
        || (file.number() == then.file().number() && !file.equals(then.file()))) {
      stop("the binlog is not the one that was read: it was reset, or this is another server");
    }
  }

  /** Nothing if rows of this layout cannot be read, which stops the follower. */
  Optional<LoggedCells> cellsOf(TableMap map) {
    return layouts.computeIfAbsent(
        map.layout(),
        layout -> {
          List<Cell> cells = map.cells().orElse(null);
          List<LoggedTable.Declared> declared = cells == null ? null : declared(cells).orElse(null);
          if (cells == null || declared == null) {
            stop(
                cells == null
                    ? "it has a compressed column, or a time in the format of MySQL 5.5, which"
                        + " ALTER TABLE ... FORCE renews"
                    : "its columns were changed in a way that leaves unclear which of them a logged"
                        + " value is of");
            return Optional.empty();
          }
          return Optional.of(new LoggedCells(this, cells, declared, server));
        });
  }

  /** The columns that the table had when it was logged with these cells, if there is no doubt. */
  private Optional<List<LoggedTable.Declared>> declared(List<Cell> cells) {
    List<LoggedTable.Declared> old = then.columns();
    // The server's own hidden columns come last.
    List<LoggedTable.Declared> first = now.subList(0, Math.min(now.size(), cells.size()));
    if (onlyGrew() && first.size() >= old.size() && fits(cells, first)) {
      return Optional.of(first);
    }
    List<List<LoggedTable.Declared>> fitting =
        Stream.of(old, now)
            .filter(columns -> columns.size() == cells.size() && fits(cells, columns))
            .toList();
    return fitting.size() == 1 ? Optional.of(fitting.get(0)) : Optional.empty();
  }

  private boolean onlyGrew() {
    List<LoggedTable.Declared> old = then.columns();
    return old.size() <= now.size()
        && IntStream.range(0, old.size()).allMatch(i -> now.get(i).readsLike(old.get(i)));
  }

  private static boolean fits(List<Cell> cells, List<LoggedTable.Declared> columns) {
    return IntStream.range(0, columns.size())
        .allMatch(i -> cells.get(i).holds(columns.get(i).type()));
  }

  /** Stops at a statement that changes rows which the binlog does not have. */
  boolean isEmptiedBy(LoggedStatement statement) {
    LoggedStatement.Effect effect = statement.effectOn(isNamed);
    switch (effect) {
      case REPLACES -> stop("it was dropped, renamed, or had partitions removed or exchanged");
      case WRITES ->
          stop(
              "a change to it was logged as a statement, by a session whose binlog_format was not"
                  + " ROW");
      case DROPS_COLUMN -> {
        if (onlyGrew()) {
          stop(
              "a column was both dropped and added, which leaves unclear which one a logged value"
                  + " is of");
        }
      }
      case EMPTIES, NONE -> {}
    }
    return effect == LoggedStatement.Effect.EMPTIES;
  }

  void doubtXa() {
    follower.remark(
        new Remark(
            new Problem(
                Code.NOT_IN_LOG,
                Remark.COUNT
                    + " committed that began before the stored position; one that began before the"
                    + " snapshot of "
                    + read().key()
                    + " may have changed it unseen",
                read().place(),
                "if XA transactions write to this table, run 'tidemark verify --repair'"),
            "XA transaction",
            1));
  }

  void finish(BinlogPass.Origin file) {
    follower.remember(LogMemory.write(new LoggedTable.Memory(file, now)));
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
