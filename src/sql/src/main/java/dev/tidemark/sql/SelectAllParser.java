package dev.tidemark.sql;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses the one query that most pipelines have, {@code SELECT * FROM} a source. Starting DuckDB
 * for it would take a third of a run that finds nothing new.
 */
final class SelectAllParser {
  private static final Pattern SELECT_ALL =
      Pattern.compile(
          "(?:[ \\t\\r\\n]|--[ -~]*+\\r?\\n)*+(?i:SELECT_\\*_)?(?i:FROM)_"
                  .replace("_", "[ \\t\\r\\n]++")
              + PipelineSpec.SCHEMA
              + "\\.\"([\\w.$-]++)\"[ \\t\\r\\n]*+;?[ \\t\\r\\n]*+");

  private SelectAllParser() {}

  /** DuckDB's tree for the query, without its empty fields. Empty for any other query. */
  static Optional<SqlNode> parse(String sql) {
    Matcher query = SELECT_ALL.matcher(sql);
    if (!query.matches()) {
      return Optional.empty();
    }
    ObjectNode select = JsonNodeFactory.instance.objectNode();
    select.put("type", "SELECT_NODE").put("aggregate_handling", "STANDARD_HANDLING");
    select.putObject("cte_map").putArray("map");
    select.putArray("select_list").addObject().put("class", "STAR").put("type", "STAR");
    select
        .putObject("from_table")
        .put("type", "BASE_TABLE")
        .put("schema_name", PipelineSpec.SCHEMA)
        .put("table_name", query.group(1));
    return Optional.of(new SqlNode(select));
  }
}
