package dev.tidemark.connectors.jdbc;

import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Keeps a DELETE that empties a target from changing other tables. */
public final class Cascades {
  private Cascades() {}

  /**
   * Deletes every row, unless a foreign key would carry that into another table. The catalog and
   * the stored name are as JDBC's metadata has them.
   */
  public static long empty(
      Session session, String quotedName, @Nullable String catalog, TableName stored) {
    try (ResultSet keys =
        session
            .connection()
            .getMetaData()
            .getExportedKeys(catalog, stored.schema(), stored.table())) {
      while (keys.next()) {
        String other = keys.getString("FKTABLE_NAME");
        int rule = keys.getInt("DELETE_RULE");
        if (rule != DatabaseMetaData.importedKeyRestrict
            && rule != DatabaseMetaData.importedKeyNoAction
            && !other.equals(stored.table())) {
          throw new TidemarkException(
              Code.WRITE_FAILED,
              "emptying "
                  + quotedName
                  + " would change "
                  + Problem.show(other)
                  + " too, through its foreign key",
              null,
              "use strategy: 'merge', or drop that key's ON DELETE rule");
        }
      }
    } catch (SQLException e) {
      throw session.explain(e);
    }
    return session.execute("DELETE FROM " + quotedName);
  }
}
