package dev.tidemark.connectors.jdbc;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.TableName;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Keeps the removal of rows that are loaded again from harming other rows. */
public final class ForeignKeyGuard {
  private ForeignKeyGuard() {}

  /** Whether a rule for deletes, as JDBC numbers it, changes the rows that refer. */
  public static boolean cascades(int rule) {
    return rule != DatabaseMetaData.importedKeyRestrict
        && rule != DatabaseMetaData.importedKeyNoAction;
  }

  /** The name of a table that a delete from this one would change. */
  public static Optional<String> findCascade(
      JdbcSession session, @Nullable String catalog, TableName stored) {
    return find(session, catalog, stored, ForeignKeyGuard::cascades, true);
  }

  /** The columns of a table that foreign keys refer to. */
  public static Set<String> referencedColumns(
      JdbcSession session, @Nullable String catalog, TableName stored) {
    Set<String> columns = new HashSet<>();
    try (ResultSet keys =
        session
            .connection()
            .getMetaData()
            .getExportedKeys(catalog, stored.schema(), stored.table())) {
      while (keys.next()) {
        columns.add(keys.getString("PKCOLUMN_NAME"));
      }
      return columns;
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }

  /**
   * Refuses a table that another refers to.
   *
   * @param stored with {@code catalog}, the table as JDBC's metadata has it
   * @param harms is given the key's rule for deletes, as JDBC numbers it
   */
  public static void refuse(
      JdbcSession session,
      String quotedName,
      @Nullable String catalog,
      TableName stored,
      IntPredicate harms) {
    find(session, catalog, stored, harms, false)
        .ifPresent(
            other -> {
              throw cannotEmpty(quotedName, other);
            });
  }

  /** The refusal to empty a table that {@code other} refers to. */
  public static TidemarkException cannotEmpty(String quotedName, String other) {
    return new TidemarkException(
        ErrorCode.WRITE_FAILED,
        quotedName + " cannot be emptied, because " + Problem.quote(other) + " refers to it",
        "use strategy: 'merge', or drop that foreign key");
  }

  private static Optional<String> find(
      JdbcSession session,
      @Nullable String catalog,
      TableName stored,
      IntPredicate harms,
      boolean countsItself) {
    try (ResultSet keys =
        session
            .connection()
            .getMetaData()
            .getExportedKeys(catalog, stored.schema(), stored.table())) {
      while (keys.next()) {
        boolean isOwn = true;
        for (String part : List.of("TABLE_CAT", "TABLE_SCHEM", "TABLE_NAME")) {
          isOwn &= Objects.equals(keys.getString("PK" + part), keys.getString("FK" + part));
        }
        if ((countsItself || !isOwn) && harms.test(keys.getInt("DELETE_RULE"))) {
          return Optional.of(keys.getString("FKTABLE_NAME"));
        }
      }
      return Optional.empty();
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }
}
