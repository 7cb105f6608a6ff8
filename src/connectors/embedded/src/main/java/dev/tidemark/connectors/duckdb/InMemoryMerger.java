package dev.tidemark.connectors.duckdb;

import dev.tidemark.connectors.jdbc.BeamJdbcDatabase;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.StageMerger;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.TypeNames;
import java.sql.SQLException;
import java.util.List;
import org.apache.beam.sdk.io.jdbc.JdbcIO;

/**
 * A DuckDB database in memory that merges a stage into a table, exactly as a {@code duckdb} sink
 * does. A sink that cannot run SQL itself loads the affected rows here, and stores the result.
 */
public final class InMemoryMerger implements AutoCloseable {
  /** The name of the table that the caller fills with the target's rows. */
  public static final String TARGET = "target";

  /** The name of the table that the caller fills with the staged rows and their tags. */
  public static final String STAGE = "stage";

  private final WriteSpec write;
  private final JdbcSession session;

  public InMemoryMerger(WriteSpec write) {
    this.write = write;
    session = JdbcSession.toWrite(new InMemory(), write);
  }

  /** The database's only connection, which this object closes. */
  public DuckDbSession duck() {
    return session.call(DuckDbSession::over);
  }

  /** Merges {@link #STAGE} into {@link #TARGET}. */
  public RowCounts merge(SinkLoad load) {
    DuckDbTargetTable table =
        new DuckDbTargetTable(session, () -> true, new TableName(null, TARGET));
    return StageMerger.merge(
        session, table, write, load, STAGE, session.number("SELECT count(*) FROM " + STAGE));
  }

  /** Returns the condition that a column has different values in the rows of two aliases. */
  public static String differs(String left, String right, Column column) {
    String name = "." + Identifiers.quote(column.name());
    return DuckDbTargetTable.differs(left + name, right + name, TypeNames.of(column));
  }

  @Override
  public void close() {
    session.close();
  }

  private record InMemory() implements BeamJdbcDatabase {
    @Override
    public JdbcIO.DataSourceConfiguration configuration() {
      return JdbcIO.DataSourceConfiguration.create("org.duckdb.DuckDBDriver", "jdbc:duckdb:")
          .withConnectionProperties(
              Strings.join(";", DuckDbSession.SETTINGS.entrySet(), Object::toString)
                  + ";threads=1;enable_external_file_cache=false")
          .withConnectionInitSqls(List.of(DuckDbSession.SESSION));
    }

    @Override
    public Problem connectFailure(SQLException e) {
      return TidemarkException.explain(e);
    }

    @Override
    public boolean isTransient(SQLException e) {
      return false;
    }

    @Override
    public String reason(SQLException e) {
      return DuckDbSession.reason(e);
    }
  }
}
