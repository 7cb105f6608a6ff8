package dev.tidemark.connectors.generic;

import static java.util.stream.Collectors.joining;

import dev.tidemark.connectors.jdbc.DatabaseReads;
import dev.tidemark.connectors.jdbc.Relation;
import dev.tidemark.connectors.jdbc.Session;
import dev.tidemark.connectors.jdbc.TableName;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.connector.Scan;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.cursor.Axis;
import dev.tidemark.core.cursor.Cursor;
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
  private final Session session;
  private final @Nullable TableName written;
  private @Nullable Relation relation;

  GenericSource(ReadSpec read, Session session) {
    this.read = read;
    this.session = session;
    written =
        DatabaseReads.query(read).isPresent() ? null : TableName.parse(read.entity(), read.place());
  }

  private Relation relation() {
    if (relation == null) {
      Metadata metadata = new Metadata(session);
      GenericDialect dialect =
          new GenericDialect(metadata.ask(DatabaseMetaData::getIdentifierQuoteString));
      TableName table = written == null ? null : metadata.resolve(written);
      if (table != null && !metadata.exists(table.schema(), table.table())) {
        throw DatabaseReads.noSuchTable(read, metadata.tables(table.schema(), "%"));
      }
      String sql =
          table == null
              ? DatabaseReads.query(read).orElseThrow()
              : Stream.concat(Stream.ofNullable(table.schema()), Stream.of(table.table()))
                  .map(dialect::quote)
                  .collect(joining("."));
      relation =
          new Relation(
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
  public Optional<Axis> axis(Cursor cursor) {
    return Optional.of(relation().axis(cursor));
  }

  @Override
  public Division divide(Scan scan, int workers, int most) {
    return relation().divide(scan, workers, most);
  }

  @Override
  public BatchReader read(Scan scan, String split) {
    return relation().read(scan, split);
  }

  @Override
  public List<Problem> advise(Cursor cursor) {
    return List.of(
        DatabaseReads.lateCommits(read, "standard SQL has no way to list open transactions"));
  }

  @Override
  public void close() {
    session.close();
  }
}
