package dev.tidemark.project.init;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tidemark.project.template.TemplateParser;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.TypeKind;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How {@code init --from} copies one table, and the pipeline that it writes for that.
 *
 * @param pipeline unique in any letter case, and fit for a file's name on any system
 * @param target the entity that it is written to
 */
record TableCopyPlan(TableInventory.Found table, String pipeline, String target) {
  /** Matched against a name in lower case, with nothing between its words. */
  private static final Pattern SET_BY_UPDATES =
      Pattern.compile(
          "(row|record|sys|system)?(date|time)?(last)?(updated?|modified|modify|modification|changed|edited|lastchange|lastmod|modstamp|mtime)(at|on|date|time|timestamp|ts|dt|utc)*");

  private static final Pattern WINDOWS_DEVICE = Pattern.compile("con|prn|aux|nul|(com|lpt)\\d");
  private static final int LONGEST_SLUG = 80;

  /** PostgreSQL's limit of 63 bytes, less room for a suffix. */
  private static final int LONGEST_STEM = 58;

  static List<TableCopyPlan> of(List<TableInventory.Found> tables) {
    List<String> pipelines =
        distinct(
            tables.stream()
                .map(table -> slug(table.schema() + "_" + table.name(), "table"))
                .toList(),
            index -> "");
    // A target with no schema goes into DuckDB's 'main'.
    List<String> targets =
        distinct(
            tables.stream().map(TableInventory.Found::name).toList(),
            index -> tables.get(index).schema().replaceFirst("(?i)^main$", ""));
    return IntStream.range(0, tables.size())
        .mapToObj(
            i ->
                new TableCopyPlan(
                    tables.get(i),
                    pipelines.get(i),
                    new TableName(tables.get(i).schema(), targets.get(i)).entity()))
        .toList();
  }

  /** A name in lower-case ASCII letters, digits and underscores. */
  static String slug(String name, String fallback) {
    String slug =
        Normalizer.normalize(name, Normalizer.Form.NFKD)
            .replaceAll("\\p{M}", "")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "_")
            .replaceAll("^_|_$", "");
    if (slug.isEmpty() || WINDOWS_DEVICE.matcher(slug).matches()) {
      return slug.isEmpty() ? fallback : slug + "_" + fallback;
    }
    return slug.substring(0, Math.min(slug.length(), LONGEST_SLUG));
  }

  /**
   * Makes names unique within their scope, ignoring letter case, by adding a number. Of names that
   * clash, one in lower case keeps its name. No numbered name is the same as an existing one.
   */
  private static List<String> distinct(List<String> names, IntFunction<String> scope) {
    BiFunction<Integer, String, String> key =
        (index, name) -> (scope.apply(index) + "\0" + name).toLowerCase(Locale.ROOT);
    Set<String> taken = new HashSet<>();
    List<Integer> clashing = new ArrayList<>();
    IntStream.range(0, names.size())
        .boxed()
        .sorted(
            Comparator.comparing(
                index ->
                    !key.apply(index, names.get(index))
                        .equals(scope.apply(index) + "\0" + names.get(index))))
        .forEachOrdered(
            index -> {
              if (!taken.add(key.apply(index, names.get(index)))) {
                clashing.add(index);
              }
            });
    List<String> distinct = new ArrayList<>(names);
    for (int index : clashing) {
      String stem = names.get(index);
      while (stem.getBytes(UTF_8).length > LONGEST_STEM) {
        stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
      }
      int number = 2;
      while (!taken.add(key.apply(index, stem + "_" + number))) {
        number++;
      }
      distinct.set(index, stem + "_" + number);
    }
    return distinct;
  }

  private boolean hasKey() {
    // DuckDB has no primary key over a list.
    return !table.key().isEmpty()
        && table.columns().columns().stream()
            .noneMatch(
                column -> column.kind() == TypeKind.LIST && table.key().contains(column.name()));
  }

  private static boolean isRowVersion(Column column) {
    return CursorType.of(column).filter(CursorType.ROWVERSION::equals).isPresent();
  }

  /** SQL Server's finest times travel as text, and have cursor types of their own. */
  private static boolean isTimestamp(Column column) {
    return column.kind().isTimestamp()
        || CursorType.of(column)
            .filter(Set.of(CursorType.DATETIME2, CursorType.DATETIMEOFFSET)::contains)
            .isPresent();
  }

  private static boolean isNamedForUpdates(Column column) {
    return SET_BY_UPDATES.matcher(slug(column.name(), "").replace("_", "")).matches();
  }

  /** The column that every insert and update moves, if the table has one and a key to merge by. */
  Optional<Column> cursor() {
    List<Column> columns = hasKey() ? table.columns().columns() : List.of();
    return Stream.concat(
            columns.stream().filter(TableCopyPlan::isRowVersion),
            columns.stream().filter(column -> isTimestamp(column) && isNamedForUpdates(column)))
        .findFirst();
  }

  /**
   * Columns that would do if rows are only added, or if the user knows more than their names say.
   */
  private List<String> likelyCursors() {
    return table.columns().columns().stream()
        .filter(
            column ->
                isTimestamp(column)
                    || isRowVersion(column)
                    || (isNamedForUpdates(column) && CursorType.of(column).isPresent())
                    || (table.key().equals(List.of(column.name()))
                        && column.kind().family() == TypeKind.BIGINT))
        .map(Column::name)
        .limit(5)
        .toList();
  }

  /** The text of the pipeline's file. */
  String sql(String source, String sink) {
    List<String> columns = table.columns().names();
    List<String> aliases = distinct(columns, index -> "");
    UnaryOperator<String> name =
        column -> TemplateParser.quote(aliases.get(columns.indexOf(column)));
    List<String> comments = new ArrayList<>();
    String read = "";
    String write = "strategy: 'replace'";
    if (!aliases.equals(columns)) {
      comments.add(
          "The query renames columns that differ only in letter case, which DuckDB cannot tell"
              + " apart.");
      read += ",\n  query: " + TemplateParser.quote(renaming(aliases));
    }
    String merge =
        table.key().stream().map(name).collect(joining(", ", "strategy: 'merge', keys: [", "]"));
    Column cursor = cursor().orElse(null);
    if (cursor != null) {
      boolean nullable = !isRowVersion(cursor) && !table.required().contains(cursor.name());
      comments.add(
          "Each run merges the rows whose "
              + name.apply(cursor.name())
              + " has moved"
              + (nullable ? " or is NULL" : "")
              + ". It does not see deletes.");
      read +=
          ",\n  sync: { mode: 'incremental', cursor: "
              + name.apply(cursor.name())
              + (nullable ? ", on_null_cursor: 'load'" : "")
              + " }";
      write = merge;
    } else {
      comments.add(
          "Each run replaces the whole table, which has no "
              + (hasKey()
                  ? "timestamp that is known to move with every update."
                  : "key to merge by."));
      List<String> likely = likelyCursors().stream().map(name).toList();
      if (!likely.isEmpty()) {
        comments.add(
            "Likely cursors: "
                + String.join(", ", likely)
                + ". One that is set only by an insert misses updates. To use one:");
        comments.add(
            "  add to source()  sync: { mode: 'incremental', cursor: " + likely.get(0) + " }");
        comments.add(
            "  give sink()      "
                + (hasKey() ? merge : "strategy: 'append', duplicates: 'accept'"));
      }
    }
    return comments.stream().map(line -> "-- " + line + "\n").collect(joining())
        + "INSERT INTO {{ sink('"
        + sink
        + "', "
        + TemplateParser.quote(target)
        + ", "
        + write
        + ") }}\n"
        + "SELECT * FROM {{ source('"
        + source
        + "', "
        + TemplateParser.quote(table.entity())
        + read
        + ") }}\n";
  }

  private String renaming(List<String> aliases) {
    StringJoiner select =
        new StringJoiner(
            ", ",
            "SELECT ",
            " FROM " + TableName.parse(table.entity(), FileLine.of(pipeline)).sql());
    for (int i = 0; i < aliases.size(); i++) {
      String column = table.columns().get(i).name();
      select.add(
          Identifiers.quote(column)
              + (column.equals(aliases.get(i)) ? "" : " AS " + Identifiers.quote(aliases.get(i))));
    }
    return select.toString();
  }
}
