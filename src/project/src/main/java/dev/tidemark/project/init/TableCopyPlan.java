package dev.tidemark.project.init;

import static java.util.stream.Collectors.joining;

import dev.tidemark.project.mirror.SourceTable;
import dev.tidemark.project.mirror.TargetNames;
import dev.tidemark.project.template.TemplateParser;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * How {@code init --from} copies one table, and the pipeline that it writes for that.
 *
 * @param pipeline unique in any letter case, and fit for a file's name on any system
 * @param target the entity that it is written to
 */
record TableCopyPlan(SourceTable table, String pipeline, String target) {
  static List<TableCopyPlan> of(List<SourceTable> tables) {
    List<String> pipelines =
        TargetNames.distinct(
            tables.stream()
                .map(table -> TargetNames.slug(table.schema() + "_" + table.name(), "table"))
                .toList(),
            index -> "");
    List<String> targets =
        TargetNames.distinctNames(tables.stream().map(SourceTable::listed).toList());
    return IntStream.range(0, tables.size())
        .mapToObj(
            i ->
                new TableCopyPlan(
                    tables.get(i),
                    pipelines.get(i),
                    new TableName(tables.get(i).schema(), targets.get(i)).entity()))
        .toList();
  }

  /** The text of the pipeline's file. */
  String sql(String source, String sink) {
    List<String> columns = table.columns().names();
    List<String> aliases = TargetNames.distinct(columns, index -> "");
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
    Column cursor = table.cursor().orElse(null);
    if (cursor != null) {
      boolean nullable = table.mayBeNull(cursor);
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
              + (table.hasKey()
                  ? "timestamp that is known to move with every update."
                  : "key to merge by."));
      List<String> likely = table.likelyCursors().stream().map(name).toList();
      if (!likely.isEmpty()) {
        comments.add(
            "Likely cursors: "
                + String.join(", ", likely)
                + ". One that is set only by an insert misses updates. To use one:");
        comments.add(
            "  add to source()  sync: { mode: 'incremental', cursor: " + likely.get(0) + " }");
        comments.add(
            "  give sink()      "
                + (table.hasKey() ? merge : "strategy: 'append', duplicates: 'accept'"));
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
