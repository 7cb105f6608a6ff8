package dev.tidemark.connectors.postgres;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.type.Identifiers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Describes the enums and composite types that a table's columns use, also inside arrays, domains
 * and ranges. Renaming a label, or adding or dropping a field, changes the text of stored values,
 * although no row is written.
 */
final class UserTypes {
  /**
   * A digest of the enums and composite types in a column's type.
   *
   * @param lastLabel the highest OID of a label. Labels that are added later change no value.
   */
  record Definition(long lastLabel, String digest) {}

  /** An enum label, or a composite type if the OID is 0. The xmin reveals a reverted rename. */
  private record Element(long label, String text) {}

  private static final String ELEMENTS =
      """
      WITH RECURSIVE used(num, id) AS (
        SELECT attnum, atttypid FROM pg_attribute WHERE attrelid = %s AND attnum > 0 AND atttypid >= 16384
        UNION
        SELECT num, nested FROM used JOIN pg_type t ON t.oid = id, LATERAL (
          SELECT t.typelem UNION ALL SELECT t.typbasetype
          UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid
          UNION ALL SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid)) n(nested)
        WHERE nested >= 16384)
      SELECT num, e.oid, concat(e.xmin, ' ', enumlabel) FROM used JOIN pg_enum e ON enumtypid = id
      UNION ALL
      SELECT num, 0::oid, string_agg(atttypid::text, ' ' ORDER BY attnum)
      FROM used JOIN pg_type t ON t.oid = id JOIN pg_attribute ON attrelid = typrelid AND attnum > 0 GROUP BY num, id
      ORDER BY 1, 2, 3\
      """;

  private final Map<Integer, List<Element>> byColumn = new HashMap<>();

  UserTypes(JdbcSession session, long table) {
    for (List<String> row : session.rows(ELEMENTS.replace("%s", Long.toString(table)))) {
      byColumn
          .computeIfAbsent(Integer.valueOf(row.get(0)), column -> new ArrayList<>())
          .add(new Element(Long.parseLong(row.get(1)), row.get(2)));
    }
  }

  @Nullable Definition of(int column) {
    List<Element> elements = byColumn.get(column);
    if (elements == null) {
      return null;
    }
    long last = elements.get(elements.size() - 1).label();
    return new Definition(last, digest(column, last));
  }

  /** Whether values that a column held under an earlier definition may now read differently. */
  boolean hasChanged(int column, Definition previous) {
    return !digest(column, previous.lastLabel()).equals(previous.digest());
  }

  private String digest(int column, long lastLabel) {
    return Identifiers.digest(
        byColumn.getOrDefault(column, List.of()).stream()
            .filter(element -> element.label() <= lastLabel)
            .map(Element::text)
            .collect(joining("\n")));
  }
}
