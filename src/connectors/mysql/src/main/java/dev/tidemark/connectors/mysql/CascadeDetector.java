package dev.tidemark.connectors.mysql;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.mysql.BinlogStatement.Effect;
import dev.tidemark.connectors.mysql.RowEventHandler.Operation;
import dev.tidemark.connectors.mysql.TableColumns.TrackedColumn;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches the parent tables of a tracked table for changes that cascade into it. The binlog has the
 * change to the parent, but not the resulting change to the child.
 */
final class CascadeDetector {
  static final Option<String> ON_CASCADE =
      Option.of(
          "on_cascade",
          OptionType.oneOf("warn"),
          "With `mode: cdc`, accepts that the binlog lacks what foreign keys cascade into the"
              + " table. A run then warns when a parent's row is deleted or its key changes.");

  private final BinlogTableTracker child;
  private final List<CascadeSource> inCatalog;

  /** This list is replaced and never modified, because earlier commits still refer to it. */
  private List<CascadeSource> sources;

  CascadeDetector(
      BinlogTableTracker child, List<CascadeSource> stored, List<CascadeSource> inCatalog) {
    this.child = child;
    this.inCatalog = inCatalog;
    sources = union(stored, inCatalog);
  }

  private static List<CascadeSource> union(List<CascadeSource> known, List<CascadeSource> more) {
    return Stream.concat(
            known.stream(),
            more.stream().filter(source -> known.stream().noneMatch(source::hasSameCascade)))
        .toList();
  }

  List<CascadeSource> current() {
    return sources;
  }

  List<CascadeSource> inCatalog() {
    return inCatalog;
  }

  /** Tracks the foreign keys that an ALTER TABLE of the child drops and adds. */
  void handleOwnAlter(BinlogStatement statement) {
    List<CascadeSource> added = new ArrayList<>();
    for (SqlTokens clause : statement.clauses()) {
      if (clause.accept("DROP", "FOREIGN", "KEY") || clause.accept("DROP", "CONSTRAINT")) {
        clause.accept("IF", "EXISTS");
        String name = clause.next();
        sources = sources.stream().filter(source -> !source.key().equalsIgnoreCase(name)).toList();
      } else if (clause.accept("ADD")) {
        BinlogTable table = child.table();
        added.addAll(
            table.cascadeSources(CascadingKey.read(clause, table.schema()).stream().toList()));
      }
    }
    sources = union(sources, added);
  }

  /** Tracks a parent's columns, and reports writes to it that were logged as statements. */
  void handleParentStatement(BinlogStatement statement) {
    List<CascadeSource> after = new ArrayList<>();
    for (CascadeSource source : sources) {
      Effect effect = statement.effectOn(child.matcher(source.schema(), source.table()));
      if (effect == Effect.WRITES && mayCascade(statement, source)) {
        report(source, 1);
      }
      after.add(effect == Effect.ALTERS ? altered(source, statement) : source);
    }
    sources = after;
  }

  private static boolean mayCascade(BinlogStatement statement, CascadeSource source) {
    Set<String> words =
        statement.tokens().stream()
            .map(token -> SqlTokens.unquote(token).toLowerCase(Locale.ROOT))
            .collect(toSet());
    return source.watched().isEmpty()
        ? words.contains("delete") || words.contains("replace")
        : words.contains("update")
            && source.watched().stream()
                .anyMatch(column -> words.contains(column.toLowerCase(Locale.ROOT)));
  }

  private static CascadeSource altered(CascadeSource source, BinlogStatement statement) {
    TableColumns before =
        TableColumns.of(source.columns().stream().map(MySqlColumn::untyped).toList(), "");
    TableColumns after = new AlterTableParser(before, statement).after();
    List<String> watched = new ArrayList<>();
    for (String name : source.watched()) {
      Optional<TrackedColumn> renamed = before.find(name).flatMap(old -> after.find(old.id()));
      watched.add(renamed.map(TrackedColumn::name).orElse(name));
    }
    return source.withColumns(watched, after.columns().stream().map(MySqlColumn::name).toList());
  }

  List<RowEventHandler> handlersOf(TableMap map, ServerValueFormatter server) {
    return sources.stream()
        .filter(
            source ->
                child.matcher(source.schema(), source.table()).test(map.schema(), map.table()))
        .map(source -> handlerOf(source, map, server))
        .toList();
  }

  private RowEventHandler handlerOf(
      CascadeSource source, TableMap map, ServerValueFormatter server) {
    return (operation, checksKeys, rows) -> {
      boolean isWatched = source.watched().isEmpty() == (operation == Operation.DELETE);
      if (checksKeys && operation != Operation.INSERT && isWatched) {
        report(
            source,
            countCascadingRows(source, map.readLayout(server).orElse(null), operation, rows));
      }
    };
  }

  /** Counts the rows of an event that cascade. An unreadable event counts as one row. */
  private static int countCascadingRows(
      CascadeSource source,
      @Nullable TableMapMetadata metadata,
      Operation operation,
      ByteBuffer rows) {
    boolean isUpdate = operation == Operation.UPDATE;
    if (metadata == null
        || operation == Operation.PARTIAL_UPDATE
        || !RowImage.hasAllColumns(rows, metadata.formats().size(), isUpdate)) {
      return 1;
    }
    List<String> logged = metadata.names();
    List<String> names = logged.containsAll(source.watched()) ? logged : source.columns();
    int[] indexes =
        source.watched().stream().mapToInt(name -> TableColumns.indexOf(name, names)).toArray();
    if (Arrays.stream(indexes).anyMatch(index -> index < 0 || index >= metadata.formats().size())) {
      return 1;
    }
    RowImage before = new RowImage(metadata.formats());
    RowImage after = new RowImage(metadata.formats());
    int count = 0;
    while (rows.hasRemaining()) {
      before.read(rows);
      if (isUpdate) {
        after.read(rows);
      }
      if (!isUpdate || Arrays.stream(indexes).anyMatch(at -> before.differs(after, rows, at))) {
        count++;
      }
    }
    return count;
  }

  private void report(CascadeSource source, int rows) {
    if (rows == 0 || !isRead(source)) {
      return;
    }
    ReadSpec read = child.read();
    String parent = Problem.quote(source.schema() + "." + source.table());
    String change = source.watched().isEmpty() ? "got deleted" : "got another key";
    String key =
        source.key().isEmpty() ? "a foreign key" : "the foreign key " + Problem.quote(source.key());
    String effect = "the binlog lacks what " + key + " then did to " + read.key();
    String cause = " of " + parent + " " + change + ", and " + effect;
    if (read.options().has(ON_CASCADE)) {
      child.warn(CountedWarning.COUNT + cause, BinlogTableTracker.REPAIR, "row", rows);
    } else {
      child.stop("a row" + cause);
    }
  }

  /** Whether the consumer reads an affected column, perhaps under the name it got later. */
  private boolean isRead(CascadeSource source) {
    ColumnHistory history = child.history();
    return source.affected().isEmpty()
        || source.affected().stream()
            .map(name -> history.current().find(name).map(history::finalName))
            .anyMatch(name -> name.map(child.consumer().columns().names()::contains).orElse(true));
  }
}
