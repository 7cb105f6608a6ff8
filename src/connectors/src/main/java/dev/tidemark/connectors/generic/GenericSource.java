package dev.tidemark.connectors.generic;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcRelation;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.connectors.jdbc.TableName;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.connector.ScanRequest;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.cursor.CursorStatistics;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.type.Schema;
import java.sql.DatabaseMetaData;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a table, a view or a query. */
final class GenericSource implements Source {
  private final ReadSpec read;
  private final JdbcSession session;
  private final @Nullable TableName written;
  private @Nullable JdbcRelation relation;

  GenericSource(ReadSpec read, JdbcSession session) {
    this.read = read;
    this.session = session;
    written =
        DatabaseReadSupport.query(read).isPresent()
            ? null
            : TableName.parse(read.entity(), read.place());
  }

  private JdbcRelation relation() {
    if (relation == null) {
      GenericMetadata metadata = new GenericMetadata(session);
      GenericDialect dialect =
          new GenericDialect(metadata.ask(DatabaseMetaData::getIdentifierQuoteString));
      TableName table = written == null ? null : metadata.resolve(written);
      if (table != null && !metadata.exists(table.schema(), table.table())) {
        throw DatabaseReadSupport.noSuchTable(read, metadata.tables(table.schema(), "%"));
      }
      String sql =
          table == null
              ? DatabaseReadSupport.query(read).orElseThrow()
              : Stream.concat(Stream.ofNullable(table.schema()), Stream.of(table.table()))
                  .map(dialect::quote)
                  .collect(joining("."));
      relation =
          new JdbcRelation(
              read,
              session,
              dialect,
              sql,
              new Schema(
                  new GenericTypes(metadata)
                      .describe(sql).stream().map(GenericTypes.Found::column).toList()),
              table == null ? List.of() : metadata.primaryKey(table));
    }
    return relation;
  }

  @Override
  public Description describe() {
    return relation().describe(DriverUrl.of(read.connection()).origin());
  }

  @Override
  public Optional<CursorStatistics> axis(Cursor cursor) {
    return Optional.of(relation().axis(cursor));
  }

  @Override
  public Splits divide(ScanRequest scan, int workers, int most) {
    return relation().divide(scan, workers, most);
  }

  @Override
  public BatchReader read(ScanRequest scan, String split) {
    return relation().read(scan, split);
  }

  @Override
  public List<Problem> advise(Cursor cursor) {
    return List.of(
        DatabaseReadSupport.lateCommits(read, "standard SQL has no way to list open transactions"));
  }

  @Override
  public void close() {
    session.close();
  }
}
