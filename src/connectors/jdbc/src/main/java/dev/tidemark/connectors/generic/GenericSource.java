package dev.tidemark.connectors.generic;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.DatabaseReadSupport;
import dev.tidemark.connectors.jdbc.JdbcRelation;
import dev.tidemark.connectors.jdbc.JdbcSession;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorStatistics;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.TableName;
import dev.tidemark.spi.type.Schema;
import java.sql.DatabaseMetaData;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a table, a view or a query through any JDBC driver. */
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
      List<GenericTypes.DescribedColumn> found = new GenericTypes(metadata).describe(sql);
      Schema columns =
          new Schema(found.stream().map(GenericTypes.DescribedColumn::column).toList());
      List<String> key = table == null ? List.of() : metadata.primaryKey(table);
      relation = new JdbcRelation(read, session, dialect, sql, columns, key);
    }
    return relation;
  }

  @Override
  public Description describe() {
    return relation().describe(DriverUrl.of(read.connection()).origin());
  }

  @Override
  public Optional<CursorStatistics> cursorStatistics(Cursor cursor) {
    return Optional.of(relation().cursorStatistics(cursor));
  }

  @Override
  public Splits split(ScanRequest scan, int workers, int maxSplits) {
    return relation().split(scan, workers, maxSplits);
  }

  @Override
  public BatchReader read(ScanRequest scan, String split) {
    return relation().read(scan, split);
  }

  @Override
  public List<Problem> cursorWarnings(Cursor cursor) {
    return List.of(
        DatabaseReadSupport.lateCommits(read, "standard SQL has no way to list open transactions"));
  }

  @Override
  public void close() {
    session.close();
  }
}
