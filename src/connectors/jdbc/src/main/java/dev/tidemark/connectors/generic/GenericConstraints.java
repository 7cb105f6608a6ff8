package dev.tidemark.connectors.generic;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.jdbc.ForeignKeyGuard;
import dev.tidemark.connectors.jdbc.JdbcSession.DriverCall;
import dev.tidemark.connectors.jdbc.TargetConstraints;
import dev.tidemark.connectors.jdbc.TargetConstraints.Interference;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.TableName;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the constraints of a target in the JDBC metadata and in {@code information_schema}. */
record GenericConstraints(GenericMetadata metadata, TableName table) implements TargetConstraints {

  @Override
  public Set<String> generatedColumns() {
    // Some drivers also report an identity column as generated.
    Set<String> generated = new HashSet<>(metadata.columnsFlagged(table, "IS_GENERATEDCOLUMN"));
    if (!generated.isEmpty()) {
      generated.removeAll(metadata.columnsFlagged(table, "IS_AUTOINCREMENT"));
    }
    return generated;
  }

  @Override
  public Set<String> identityColumns() {
    return metadata.columnsFlagged(table, "IS_AUTOINCREMENT").isEmpty()
        ? Set.of()
        : Set.copyOf(
            standardView(
                "SELECT column_name FROM information_schema.columns WHERE identity_generation ="
                    + " 'ALWAYS' AND table_schema = ? AND table_name = ?"));
  }

  /** Queries {@code information_schema}. Returns no rows if the database lacks the view. */
  private List<String> standardView(String query) {
    try {
      List<String> name = List.of(requireNonNullElse(table.schema(), ""), table.table());
      return metadata.session().rows(query, name).stream().map(row -> row.get(0)).toList();
    } catch (TidemarkException e) {
      if (e.problem().code() != ErrorCode.WRITE_FAILED) {
        throw e;
      }
      return List.of();
    }
  }

  /** JDBC cannot list rules or policies, so the outcome of a merge is always checked. */
  @Override
  public Interference interference() {
    return Interference.TRIGGERS;
  }

  @Override
  public boolean mayLoseInserts() {
    return !standardView(
            "SELECT trigger_name FROM information_schema.triggers WHERE event_object_schema = ? AND"
                + " event_object_table = ?")
        .isEmpty();
  }

  @Override
  public boolean isUniqueViolation(SQLException e) {
    return "23505".equals(e.getSQLState())
        || ("23000".equals(e.getSQLState())
            && String.valueOf(e.getMessage()).matches("(?is).*(unique|duplicate).*"));
  }

  /** An index on an expression may depend on any column, so then all columns are returned. */
  @Override
  public Set<String> uniqueColumns() {
    Set<String> all = metadata.columns(table);
    DriverCall<DatabaseMetaData, ResultSet> uniqueIndexes =
        database ->
            database.getIndexInfo(metadata.catalog(), table.schema(), table.table(), true, true);
    Set<String> indexed =
        metadata.rows(uniqueIndexes, "INDEX_NAME", "COLUMN_NAME").stream()
            .filter(row -> !row.get(0).isEmpty())
            .map(row -> row.get(1))
            .collect(toSet());
    return all.containsAll(indexed) ? indexed : all;
  }

  @Override
  public Set<String> referencedColumns() {
    return ForeignKeyGuard.referencedColumns(metadata.session(), metadata.catalog(), table);
  }

  @Override
  public boolean hasSavepoints() {
    return metadata.ask(DatabaseMetaData::supportsSavepoints);
  }

  @Override
  public Optional<String> rangeJoin(List<String> columns) {
    return Optional.of("JOIN")
        .filter(join -> Collections.indexOfSubList(metadata.primaryKey(table), columns) == 0);
  }
}
