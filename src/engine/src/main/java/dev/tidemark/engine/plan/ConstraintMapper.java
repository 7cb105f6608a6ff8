package dev.tidemark.engine.plan;

import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.query.BoundQuery;
import dev.tidemark.engine.query.ColumnOrigin;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.TableConstraints;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.spec.WriteStrategy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds which of a source's constraints still hold for a sink's rows, and gives them its column
 * names.
 */
record ConstraintMapper(FlowOutput output, BoundQuery bound) {
  static @Nullable TableConstraints of(FlowOutput output, BoundQuery bound) {
    return output
        .write()
        .sourceConstraints()
        .filter(source -> output.isRowWise())
        .map(new ConstraintMapper(output, bound)::map)
        .orElse(null);
  }

  private TableConstraints map(TableConstraints source) {
    WriteSpec write = output.write();
    boolean replaces = write.strategy() == WriteStrategy.REPLACE;
    // Old versions and deleted rows repeat unique values, and a feed's deletes have only their
    // keys.
    boolean hasOnlyCurrentRows =
        replaces || (write.strategy() == WriteStrategy.MERGE && write.onDelete() != OnDelete.SOFT);
    List<TableConstraints.Index> indexes = new ArrayList<>();
    for (TableConstraints.Index index : source.indexes()) {
      passed(index.columns())
          .ifPresent(
              columns ->
                  indexes.add(
                      new TableConstraints.Index(columns, index.unique() && hasOnlyCurrentRows)));
    }
    Map<String, TableConstraints.EnumType> enums = new TreeMap<>();
    source
        .enums()
        .forEach((column, type) -> passed(column).ifPresent(name -> enums.put(name, type)));
    return new TableConstraints(
        replaces ? passed(source.primaryKey()).orElse(List.of()) : List.of(),
        output.appends()
            ? List.of()
            : source.required().stream().flatMap(column -> passed(column).stream()).toList(),
        indexes,
        enums);
  }

  /** Empty unless the SQL passes all these columns through unchanged. */
  private Optional<List<String>> passed(List<String> columns) {
    List<String> names = columns.stream().flatMap(column -> passed(column).stream()).toList();
    return Optional.of(names).filter(found -> found.size() == columns.size());
  }

  private Optional<String> passed(String column) {
    return bound
        .outputColumnOf(new ColumnOrigin(output.query().sources().get(0), column))
        .filter(name -> !name.equals(SinkLoad.ORDER_COLUMN));
  }
}
