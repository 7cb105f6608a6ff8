package dev.tidemark.connectors.generic;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.JdbcSession.DriverCall;
import dev.tidemark.spi.spec.TableName;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads schemas, tables and columns from the driver's {@link DatabaseMetaData}. */
record GenericMetadata(JdbcSession session) {

  <T> T ask(DriverCall<DatabaseMetaData, T> question) {
    return session.call(connection -> question.run(connection.getMetaData()));
  }

  /** Returns the named columns of each row of a metadata result. NULL is the empty string. */
  List<List<String>> rows(DriverCall<DatabaseMetaData, ResultSet> question, String... columns) {
    List<List<String>> rows = new ArrayList<>();
    try (ResultSet result = ask(question)) {
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (String column : columns) {
          row.add(requireNonNullElse(result.getString(column), ""));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }

  /** Returns the dialect name that marks native column types as belonging to this product. */
  String product() {
    return GenericConnector.NAME + ":" + ask(DatabaseMetaData::getDatabaseProductName);
  }

  /** Asked without a catalog, some drivers answer for every database on the server. */
  @Nullable String catalog() {
    return session.call(connection -> Optional.ofNullable(connection.getCatalog())).orElse(null);
  }

  List<String> schemas() {
    return rows(DatabaseMetaData::getSchemas, "TABLE_SCHEM").stream()
        .map(row -> row.get(0))
        .toList();
  }

  /** The tables and views of a schema whose names match a LIKE pattern. */
  List<String> tables(@Nullable String schema, String pattern) {
    return rows(
            database -> database.getTables(catalog(), schema, pattern, null),
            "TABLE_SCHEM",
            "TABLE_NAME")
        .stream()
        .filter(row -> schema == null || row.get(0).equals(schema))
        .map(row -> row.get(1))
        .toList();
  }

  boolean exists(@Nullable String schema, String table) {
    return tables(schema, patternOf(table)).contains(table);
  }

  /** Drivers escape patterns differently, so each special character becomes a wildcard. */
  private static String patternOf(String name) {
    return name.replaceAll("[^\\p{L}\\p{N}]", "_");
  }

  Set<String> columns(TableName table) {
    return columnField(table, "COLUMN_NAME").keySet();
  }

  /** The columns for which a field of {@link DatabaseMetaData#getColumns} says YES. */
  Set<String> columnsFlagged(TableName table, String flag) {
    Map<String, String> values = columnField(table, flag);
    values.values().removeIf(value -> !value.equals("YES"));
    return values.keySet();
  }

  /** Returns one metadata field for each column, or nothing if the driver lacks the field. */
  private Map<String, String> columnField(TableName table, String field) {
    Map<String, String> byColumn = new HashMap<>();
    String pattern = patternOf(table.table());
    try (ResultSet columns = ask(all -> all.getColumns(catalog(), table.schema(), pattern, "%"))) {
      boolean isKnown = false;
      for (int i = 1; i <= columns.getMetaData().getColumnCount(); i++) {
        isKnown |= columns.getMetaData().getColumnLabel(i).equalsIgnoreCase(field);
      }
      while (isKnown && columns.next()) {
        String schema = table.schema() == null ? null : columns.getString("TABLE_SCHEM");
        if (table.equals(new TableName(schema, columns.getString("TABLE_NAME")))) {
          byColumn.put(
              columns.getString("COLUMN_NAME"), requireNonNullElse(columns.getString(field), ""));
        }
      }
      return byColumn;
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }

  /** Keeps each name as written, unless it exists only in the database's default letter case. */
  TableName resolve(TableName written) {
    String named = written.schema();
    String schema =
        named == null
            ? ask(database -> Optional.ofNullable(database.getConnection().getSchema()))
                .orElse(null)
            : storedName(named, schemas()::contains);
    return new TableName(schema, storedName(written.table(), table -> exists(schema, table)));
  }

  private String storedName(String name, Predicate<String> exists) {
    String folded =
        ask(DatabaseMetaData::storesUpperCaseIdentifiers)
            ? name.toUpperCase(Locale.ROOT)
            : ask(DatabaseMetaData::storesLowerCaseIdentifiers)
                ? name.toLowerCase(Locale.ROOT)
                : name;
    return !exists.test(name) && exists.test(folded) ? folded : name;
  }

  List<String> primaryKey(TableName name) {
    return rows(
            database -> database.getPrimaryKeys(catalog(), name.schema(), name.table()),
            "COLUMN_NAME",
            "KEY_SEQ")
        .stream()
        .sorted(Comparator.comparing(row -> Integer.valueOf(row.get(1))))
        .map(row -> row.get(0))
        .toList();
  }
}
