package dev.tidemark.project.mirror;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a mirror copies one table.
 *
 * @param columns the source's columns, without those that are excluded
 * @param select the SELECT list as the user wrote it; null for every column
 * @param place where that list, or else the table's settings, are written
 * @param renames whether the mirror has {@code naming}
 * @param keepsCase whether the target is the same kind of database as the source
 */
public record TableCopy(
    MirrorTable table,
    ConfigNode.Mapping read,
    WriteSpec write,
    Schema columns,
    @Nullable String select,
    FileLine place,
    boolean renames,
    boolean keepsCase) {
  /**
   * The names of the target's columns. Not every database tells names apart by their letter case.
   */
  public List<String> targetNames(List<String> names) {
    if (renames) {
      return names.stream().map(TargetNames::snakeCase).toList();
    }
    return keepsCase ? names : TargetNames.distinct(names, index -> "");
  }
}
