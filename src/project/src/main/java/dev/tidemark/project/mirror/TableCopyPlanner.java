package dev.tidemark.project.mirror;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.log.ChangeLogGroup;
import dev.tidemark.spi.log.ChangeLog;
import dev.tidemark.spi.log.Prerequisite;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.state.EntityState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the mode and the strategy of one table. A mirror's settings are a wish for all its
 * tables, so those that do not suit this table's mode are left out.
 *
 * @param state the table's record in state, which keeps a table that follows its log in that mode
 * @param isTied whether foreign keys tie its target to others, so that the target cannot be emptied
 */
record TableCopyPlanner(
    MirrorSpec mirror,
    MirrorContext context,
    Backends backends,
    MirrorTable table,
    SourceTable source,
    EntityState state,
    boolean isTied) {
  private static final String SYNC = "sync";

  /** {@code obstacle} says why the table is copied in full and not in the mirror's mode. */
  record Choice(TableSettings read, TableSettings write, @Nullable String obstacle) {
    boolean isByCursor() {
      return read.section(SYNC).text(SyncOptions.MODE).equals("incremental");
    }

    boolean deletes() {
      return write.text(WriteSpec.STRATEGY).equals("merge")
          && write.text(WriteSpec.ON_DELETE).equals("delete");
    }
  }

  private TableRule rule() {
    return mirror.ruleFor(table.name());
  }

  /** A column that the whole mirror excludes need not be in every table. */
  TableSettings read() {
    List<String> ofMirror = mirror.all().read().names(ReadSpec.EXCLUDE_COLUMNS);
    TableSettings read = rule().read();
    return read.with(
        ReadSpec.EXCLUDE_COLUMNS,
        read.names(ReadSpec.EXCLUDE_COLUMNS).stream()
            .filter(name -> !ofMirror.contains(name) || source.columns().find(name).isPresent())
            .toList());
  }

  private TableSettings write() {
    return rule().write().without(TableRule.CONSTRAINTS.name());
  }

  private TableSettings sync() {
    return rule().read().section(SYNC);
  }

  private String strategy() {
    return write().text(WriteSpec.STRATEGY);
  }

  private boolean canMerge() {
    return mirror.to().has(Capability.MERGE);
  }

  private boolean hasKey() {
    List<String> excluded = read().names(ReadSpec.EXCLUDE_COLUMNS);
    return write().has(WriteSpec.KEYS.name())
        || (source.hasKey()
            && source.key().stream()
                .noneMatch(column -> excluded.stream().anyMatch(column::equalsIgnoreCase)));
  }

  Choice choose() {
    return switch (sync().text(SyncOptions.MODE)) {
      case "full" -> inFull(null, true);
      case "cdc" -> logObstacle().map(why -> inFull(why, false)).orElseGet(() -> byLog(sync()));
      case "incremental" ->
          cursorObstacle().map(why -> inFull(why, false)).orElseGet(() -> byCursor(sync()));
      case "auto" -> isCaptured() ? byLog(usableSync("cdc", null)) : byDefault();
      default -> byDefault();
    };
  }

  /** A cursor never sees a delete, so the table would keep rows that refer to a deleted parent. */
  Choice chooseUnderDeletingParent() {
    return rule().setsMode()
        ? choose()
        : inFull("rows are deleted from a table that it refers to", false);
  }

  /** What {@code init --from} chooses, unless the write asks for what a cursor cannot give. */
  private Choice byDefault() {
    boolean takesIncrements =
        (strategy().isEmpty() ? canMerge() : !strategy().equals("replace"))
            && !write().text(WriteSpec.ON_DELETE).matches("delete|soft");
    Column cursor = cursor().orElse(null);
    return takesIncrements && cursor != null && (hasKey() || strategy().equals("append"))
        ? byCursor(usableSync("incremental", cursor.name()))
        : inFull(null, false);
  }

  private Optional<Column> cursor() {
    String given = sync().text(SyncOptions.CURSOR);
    return given.isEmpty() ? source.cursor() : source.columns().find(given);
  }

  private Optional<String> cursorObstacle() {
    String given = sync().text(SyncOptions.CURSOR);
    if (rule().setsMode()) {
      return Optional.empty();
    }
    if (!hasKey() && !strategy().equals("append")) {
      return Optional.of("it has no primary key");
    }
    return cursor().isPresent()
        ? Optional.empty()
        : Optional.of(
            given.isEmpty()
                ? "it has no timestamp that is known to move with every update"
                : "it has no column " + Problem.quote(given));
  }

  private boolean followsLog() {
    return !ChangeLogGroup.positionsOf(state).isEmpty();
  }

  /** What is wrong with the whole server is an error of the run, and no reason to copy in full. */
  private Optional<String> logObstacle() {
    if (rule().setsMode() || followsLog()) {
      return Optional.empty();
    }
    ReadSpec read = context.read(table.source(), read().mapping());
    if (!hasKey()) {
      return Optional.of("it has no primary key");
    }
    try (ChangeLog log = backends.log(read).orElseThrow()) {
      List<Prerequisite> manual = new ArrayList<>(log.missingPrerequisites(List.of(read)));
      manual.removeIf(missing -> !missing.isManual());
      if (!manual.isEmpty()) {
        manual.removeAll(log.missingPrerequisites(List.of()));
      }
      return manual.stream().findFirst().map(Prerequisite::what);
    }
  }

  /** As for any entity, {@code auto} keeps the mode that it has chosen until a reset. */
  private boolean isCaptured() {
    if (followsLog()) {
      return true;
    }
    boolean takesChanges = strategy().isEmpty() ? canMerge() : !strategy().equals("replace");
    if (!takesChanges
        || !source.hasKey()
        || !hasKey()
        || !state.committed().sinks().isEmpty()
        || read().has(ReadSpec.QUERY.name())) {
      return false;
    }
    ReadSpec read = context.read(table.source(), read().mapping());
    try (ChangeLog log = backends.log(read).orElse(null)) {
      return log != null && log.missingPrerequisites(List.of(read)).isEmpty();
    }
  }

  /** The settings under {@code sync} that apply to one mode. */
  private TableSettings usableSync(String mode, @Nullable String cursor) {
    TableSettings base = sync().keeping(entry -> false).with(SyncOptions.MODE, mode);
    base = cursor == null ? base : base.with(SyncOptions.CURSOR, cursor);
    TableSettings none = read().keeping(entry -> false);
    return base.plusUsable(
        sync(),
        each -> {
          SyncOptions parsed =
              context.read(table.source(), none.with(SYNC, each.mapping()).mapping()).sync();
          if (cursor == null) {
            parsed.requireNoCursorSettings();
          }
        });
  }

  private TableSettings usableRead(TableSettings sync) {
    return read()
        .keeping(entry -> false)
        .with(SYNC, sync.mapping())
        .plusUsable(read(), each -> context.read(table.source(), each.mapping()));
  }

  private Choice byLog(TableSettings sync) {
    TableSettings write = write().withDefault(WriteSpec.STRATEGY, canMerge() ? "merge" : "append");
    if (write.text(WriteSpec.STRATEGY).equals("merge")) {
      write = write.withDefault(WriteSpec.ON_DELETE, "delete");
    }
    // A slice of one table would end at another transaction than the slices of its parents.
    if (isTied && sync.has(SyncOptions.SLICE_CHANGES.name())) {
      throw refusal(
          "'slice_changes' cannot divide the changes of "
              + table.source()
              + ", because foreign keys tie its copy to other tables",
          "set it only for other tables, under 'overrides'");
    }
    TableSettings whole = isTied ? sync.with(SyncOptions.SLICE_CHANGES, "999999999") : sync;
    return new Choice(read().with(SYNC, whole.mapping()), write, null);
  }

  private Choice byCursor(TableSettings given) {
    TableSettings write = write().withDefault(WriteSpec.STRATEGY, canMerge() ? "merge" : "append");
    Column cursor = cursor().orElse(null);
    TableSettings sync =
        cursor == null ? given : given.withDefault(SyncOptions.CURSOR, cursor.name());
    if (cursor != null
        && source.mayBeNull(cursor)
        && !write.text(WriteSpec.STRATEGY).equals("append")) {
      sync = sync.withDefault(SyncOptions.ON_NULL_CURSOR, "load");
    }
    return new Choice(
        rule().setsMode() ? read().with(SYNC, sync.mapping()) : usableRead(sync), write, null);
  }

  /** Appending all the rows on every run needs a mode that says so. */
  private Choice inFull(@Nullable String obstacle, boolean isAsked) {
    TableSettings read =
        isAsked
            ? read()
            : usableRead(sync().keeping(entry -> false).with(SyncOptions.MODE, "full"));
    boolean isKeyed =
        strategy().matches("merge|scd2")
            || (strategy().isEmpty() && write().has(WriteSpec.ON_DELETE.name()));
    if (isKeyed && hasKey()) {
      TableSettings write = write().withDefault(WriteSpec.STRATEGY, "merge");
      boolean needsDeletes =
          sync().text(SyncOptions.MODE).equals("cdc") || (isTied && obstacle != null);
      return new Choice(
          read, needsDeletes ? write.withDefault(WriteSpec.ON_DELETE, "delete") : write, obstacle);
    }
    if (isAsked && strategy().equals("append")) {
      return new Choice(read, write(), null);
    }
    boolean merges =
        hasKey() && canMerge() && (isTied || (obstacle != null && strategy().isEmpty()));
    TableSettings base =
        write().keeping(entry -> false).with(WriteSpec.STRATEGY, merges ? "merge" : "replace");
    base = merges ? base.with(WriteSpec.ON_DELETE, "delete") : base;
    String why = obstacle;
    if (why == null && !isAsked && (isKeyed || strategy().equals("append"))) {
      why = isKeyed ? "it has no primary key" : "it has no cursor";
    }
    boolean keepsOldRows =
        strategy().matches("append|scd2")
            || write().text(WriteSpec.ON_DELETE).matches("soft|ignore");
    if (keepsOldRows && state.committed().track() != null) {
      throw refusal(
          table.source()
              + " can only be copied in full now, because "
              + requireNonNullElse(why, "it has no primary key")
              + ", and that would delete the older rows of "
              + table.target(),
          "undo that change at the source, or exclude the table; to accept the loss, run "
              + Problem.command("reset", table.source().toString()));
    }
    return new Choice(
        read, base.plusUsable(write(), each -> context.write(table.target(), each.mapping())), why);
  }

  private TidemarkException refusal(String what, String fix) {
    return new TidemarkException(ErrorCode.ILLEGAL_PAIR, what, rule().options().place(), fix);
  }
}
