package dev.tidemark.state.jdbc;

import static dev.tidemark.state.jdbc.StateDatabase.run;

import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.state.StateJson;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;

/**
 * The names and column types of the state tables in one database.
 *
 * @param prefix the start of each table's name
 * @param nameType gives the type for a name of some length; it must compare by code point
 * @param textType the type for text of any length
 * @param bounded whether the database limits the size of a key and of a statement
 */
record StateTables(String prefix, IntFunction<String> nameType, String textType, boolean bounded) {
  static final String FORMAT = "1";
  static final List<String> TABLES = List.of("store", "state", "chunks", "history", "notes");

  /** With these lengths, the longest primary key has the 900 bytes that SQL Server allows. */
  private static final int KEY_LENGTH = 100;

  private static final int NAME_LENGTH = 250;
  private static final Pattern PLAIN = Pattern.compile("[!-}]{1," + KEY_LENGTH + "}");

  /** Even when escaped, this many characters fit in a MySQL packet of 1 MiB. */
  private static final int PART_LENGTH = 250_000;

  /** For a database whose {@code text} type has no limit, even in a key. */
  static StateTables unbounded(String prefix) {
    return new StateTables(prefix, length -> "text", "text", false);
  }

  static String prefixIn(String schema) {
    return Identifiers.quote(schema) + ".tidemark_";
  }

  String table(String name) {
    return prefix + name;
  }

  /** Creates the tables and records their format. {@code options} ends each CREATE TABLE. */
  void create(Connection connection, String project, String options) throws SQLException {
    String key = nameType.apply(KEY_LENGTH) + " NOT NULL";
    String name = nameType.apply(NAME_LENGTH) + " NOT NULL";
    String text = textType + " NOT NULL";
    String entity = " (project " + key + ", \"key\" " + key + ", ";
    String primaryKey = ", PRIMARY KEY (project, \"key\"";
    for (String table :
        List.of(
            "store (format integer NOT NULL, project " + text + ", PRIMARY KEY (format))",
            "state" + entity + "record " + text + primaryKey + "))",
            "chunks" + entity + "id " + name + ", contents " + text + primaryKey + ", id))",
            "history"
                + entity
                + "version bigint NOT NULL, \"change\" "
                + text
                + primaryKey
                + ", version))",
            "notes" + entity + "name " + name + ", \"text\" " + text + primaryKey + ", name))")) {
      run(connection, "CREATE TABLE " + prefix + table + options);
    }
    run(connection, "INSERT INTO " + table("store") + " VALUES (" + FORMAT + ", ?)", project);
  }

  /** Refuses another format, and returns the project that created the tables. */
  String requireFormat(Connection connection, String where) throws SQLException {
    List<List<String>> rows = run(connection, "SELECT format, project FROM " + table("store"));
    List<String> row = rows.stream().findFirst().orElseThrow(() -> StateJson.damaged(where));
    if (!row.get(0).equals(FORMAT)) {
      throw StateJson.laterFormat(where, row.get(0));
    }
    return row.get(1);
  }

  /**
   * The stored form of a project's name or an entity's key. A key that is long, or that a server
   * could confuse with another (by trailing spaces, say), is stored as its start, '~' and its
   * digest.
   */
  String stored(String key) {
    if (!bounded || PLAIN.matcher(key).matches()) {
      return key;
    }
    String start = key.substring(0, Math.min(key.length(), KEY_LENGTH / 2));
    return start.replaceAll("[^!-}]", "_") + "~" + Identifiers.digest(key);
  }

  /** Splits a text into parts that each fit into one statement. */
  List<String> parts(String text) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    while (bounded && text.length() - start > PART_LENGTH) {
      int end = start + PART_LENGTH;
      end -= Character.isLowSurrogate(text.charAt(end)) ? 1 : 0;
      parts.add(text.substring(start, end));
      start = end;
    }
    parts.add(text.substring(start));
    return parts;
  }
}
