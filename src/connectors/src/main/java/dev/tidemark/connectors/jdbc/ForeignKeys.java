package dev.tidemark.connectors.jdbc;

import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Keeps the emptying of a target from harming other tables. */
public final class ForeignKeys {
  private ForeignKeys() {}

  /**
   * Refuses a table that another refers to.
   *
   * @param stored with {@code catalog}, the table as JDBC's metadata has it
   * @param harms is given the key's rule for deletes, as JDBC numbers it
   */
  public static void refuse(
      Session session,
      String quotedName,
      @Nullable String catalog,
      TableName stored,
      IntPredicate harms) {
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
        if (!isOwn && harms.test(keys.getInt("DELETE_RULE"))) {
          throw new TidemarkException(
              Code.WRITE_FAILED,
              quotedName
                  + " cannot be emptied, because "
                  + Problem.show(keys.getString("FKTABLE_NAME"))
                  + " refers to it",
              null,
              "use strategy: 'merge', or drop that foreign key");
        }
      }
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }
}
