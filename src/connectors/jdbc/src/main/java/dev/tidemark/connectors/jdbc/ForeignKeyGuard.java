package dev.tidemark.connectors.jdbc;

import static java.util.stream.Collectors.toSet;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.TableName;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Finds the foreign keys through which removing rows from a target would change other rows. */
public final class ForeignKeyGuard {
  /** One column of a foreign key. {@code deleteRule} is a constant of {@link DatabaseMetaData}. */
  private record Reference(String fromTable, String toColumn, boolean isSelf, int deleteRule) {}

  private ForeignKeyGuard() {}

  /** Whether a JDBC delete rule changes the rows that refer to a deleted row. */
  public static boolean cascades(int rule) {
    return rule != DatabaseMetaData.importedKeyRestrict
        && rule != DatabaseMetaData.importedKeyNoAction;
  }

  /** Returns the name of a table that a delete from this table would change. */
  public static Optional<String> findCascade(
      JdbcSession session, @Nullable String catalog, TableName stored) {
    return references(session, catalog, stored).stream()
        .filter(key -> cascades(key.deleteRule()))
        .map(Reference::fromTable)
        .findFirst();
  }

  /** Returns the columns of a table that foreign keys refer to. */
  public static Set<String> referencedColumns(
      JdbcSession session, @Nullable String catalog, TableName stored) {
    return references(session, catalog, stored).stream().map(Reference::toColumn).collect(toSet());
  }

  /**
   * Throws if another table refers to this table with a harmful delete rule.
   *
   * @param stored the table's name as it appears in the JDBC metadata of {@code catalog}
   */
  public static void refuse(
      JdbcSession session,
      String quotedName,
      @Nullable String catalog,
      TableName stored,
      IntPredicate isHarmfulRule) {
    for (Reference key : references(session, catalog, stored)) {
      if (!key.isSelf() && isHarmfulRule.test(key.deleteRule())) {
        throw cannotEmpty(quotedName, key.fromTable());
      }
    }
  }

  public static TidemarkException cannotEmpty(String quotedName, String referringTable) {
    return new TidemarkException(
        ErrorCode.WRITE_FAILED,
        quotedName
            + " cannot be emptied, because "
            + Problem.quote(referringTable)
            + " refers to it",
        "use strategy: 'merge', or drop that foreign key");
  }

  private static List<Reference> references(
      JdbcSession session, @Nullable String catalog, TableName stored) {
    List<Reference> references = new ArrayList<>();
    try (ResultSet keys =
        session
            .connection()
            .getMetaData()
            .getExportedKeys(catalog, stored.schema(), stored.table())) {
      while (keys.next()) {
        boolean isSelf = true;
        for (String part : List.of("TABLE_CAT", "TABLE_SCHEM", "TABLE_NAME")) {
          isSelf &= Objects.equals(keys.getString("PK" + part), keys.getString("FK" + part));
        }
        String from = keys.getString("FKTABLE_NAME");
        String to = keys.getString("PKCOLUMN_NAME");
        references.add(new Reference(from, to, isSelf, keys.getInt("DELETE_RULE")));
      }
      return references;
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }
}
