package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.JdbcSession;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Detects that a write which was logged as a statement can reach a table through views, triggers or
 * stored routines. It searches the definitions that the account may see for the table's name. The
 * server is queried only when such a statement is found.
 */
final class IndirectWriteDetector {
  private static final String DEFINITIONS =
      """
      SELECT table_name, view_definition, 'view' FROM information_schema.views WHERE table_schema = #
      UNION ALL SELECT event_object_table, action_statement, '' FROM information_schema.triggers
        WHERE event_object_schema = #
      UNION ALL SELECT routine_name, routine_definition, '' FROM information_schema.routines
        WHERE routine_schema = #\
      """;

  private final JdbcSession session;
  private final Map<List<String>, Set<String>> writersByTable = new HashMap<>();

  IndirectWriteDetector(JdbcSession session) {
    this.session = session;
  }

  /** The view, routine or table with a trigger through which a statement can change a table. */
  Optional<String> find(BinlogStatement statement, BinlogTable table) {
    if (!statement.writesRows()) {
      return Optional.empty();
    }
    Set<String> names =
        writersByTable.computeIfAbsent(
            List.of(statement.schema(), table.schema(), table.name()),
            absent -> findWriters(statement.schema(), table));
    return names.isEmpty()
        ? Optional.empty()
        : namesIn(statement.tokens()).filter(names::contains).findFirst();
  }

  private Set<String> findWriters(String schema, BinlogTable table) {
    List<List<String>> definitions =
        Stream.of(schema, table.schema())
            .distinct()
            .flatMap(
                each ->
                    session.rows(DEFINITIONS.replace("#", MySqlDialect.hexLiteral(each))).stream())
            .toList();
    String own = table.name().toLowerCase(Locale.ROOT);
    Set<String> names = new HashSet<>(Set.of(own));
    int known = 0;
    while (names.size() > known) {
      known = names.size();
      for (List<String> row : definitions) {
        // A view whose definition is hidden could refer to any table.
        if ((row.get(1).isEmpty() && row.get(2).equals("view"))
            || namesIn(SqlTokens.split(row.get(1), true, true)).anyMatch(names::contains)) {
          names.add(row.get(0).toLowerCase(Locale.ROOT));
        }
      }
    }
    names.remove(own);
    return names;
  }

  private static Stream<String> namesIn(List<String> tokens) {
    return tokens.stream()
        .filter(token -> !token.startsWith("'"))
        .map(token -> SqlTokens.unquote(token).toLowerCase(Locale.ROOT));
  }
}
