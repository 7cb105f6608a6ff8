package dev.tidemark.connectors.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.jdbc.JdbcBatchReader;
import dev.tidemark.connectors.jdbc.ReadDialect;
import dev.tidemark.connectors.jdbc.Strings;
import dev.tidemark.spi.RowSecurityFilter;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.ValueException;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads the result of a stored procedure, in one split. The only way to learn anything about its
 * rows is to run the procedure.
 */
final class ProcedureSource extends SqlServerSource {
  private final ProcedureCall call;
  private final Map<String, SqlServerType> parameters =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private Map<String, SqlServerType> types = Map.of();

  ProcedureSource(ReadSpec read, SqlServerDatabase database) {
    super(read, database);
    call = ProcedureCall.of(read);
  }

  private Map<String, SqlServerType> types() {
    if (types.isEmpty()) {
      String query =
          "SELECT name, TYPE_NAME(system_type_id), [precision], scale FROM sys.parameters WHERE"
              + " object_id = ";
      for (List<String> row : session.rows(query + TSql.objectId(call.name()))) {
        String type = row.get(1).replace("timestamp", "rowversion");
        int size = Integer.parseInt(row.get(2));
        parameters.put(row.get(0), new SqlServerType(type, size, Integer.parseInt(row.get(3)), ""));
      }
      types =
          columnsOf(
              call.unbounded(parameters),
              "check 'procedure', 'parameters' and the EXECUTE grant. If it uses temporary tables"
                  + " or dynamic SQL, call it from another that says WITH RESULT SETS");
    }
    return types;
  }

  @Override
  public Description describe() {
    Description plain = new Description(schema(types()), List.of(), List.of(), origin, List.of());
    return new MaskedColumns(session, read).addTo(plain, call.unbounded(parameters));
  }

  @Override
  public Optional<RowSecurityFilter> rowFilter() {
    types();
    return new SecurityPolicies(session).ofBatch(call.unbounded(parameters), call.name());
  }

  @Override
  public boolean scansFromBound() {
    return true;
  }

  @Override
  public Splits split(ScanRequest scan, int workers, int maxSplits) {
    return Splits.whole(0);
  }

  @Override
  public BatchReader read(ScanRequest scan, String split) {
    return new SnapshotReader(session, read, scan, () -> execute(scan));
  }

  private BatchReader execute(ScanRequest scan) {
    List<ReadDialect.Field> fields = scan.columns().names().stream().map(this::field).toList();
    CursorRange range = scan.range();
    String sql =
        range == null
            ? call.unbounded(parameters)
            : call.within(range, requireNonNull(types().get(range.cursor().column())), parameters);
    try {
      Statement statement = session.connection().createStatement();
      if (!advance(statement, statement.execute(sql))) {
        throw unexpected("no result");
      }
      ResultSet result = statement.getResultSet();
      requireAsDescribed(result.getMetaData());
      return new Rows(
          new JdbcBatchReader(read, session, result, fields, scan.columns()), statement);
    } catch (SQLException e) {
      throw session.explain(e);
    }
  }

  /** A procedure returns all its columns, even unwanted ones, and they cannot be cast. */
  private ReadDialect.Field field(String name) {
    SqlServerType type = requireNonNull(types().get(name));
    if (type.is("sql_variant", "hierarchyid", "vector")) {
      throw new TidemarkException(
          ErrorCode.VALUE_DOES_NOT_FIT,
          Strings.format(
              "column %s is a %s, which cannot be read from a procedure",
              Problem.quote(name), type.name()),
          read.place(),
          "CAST it in the procedure, or leave it out");
    }
    int position = List.copyOf(types().keySet()).indexOf(name) + 1;
    ReadDialect.Reader reader = SqlServerValueReaders.of(type);
    return new ReadDialect.Field(
        name,
        type.column(name).type(),
        (row, wanted, into) -> {
          if (type.is("datetimeoffset")) {
            requireGregorian(row.getString(position));
          }
          return reader.read(row, position, into);
        });
  }

  /**
   * The driver converts an early datetimeoffset by the Julian calendar, which can shift it by days.
   */
  private static void requireGregorian(@Nullable String moment) {
    if (moment != null
        && moment.compareTo("1583") < 0
        && !moment.matches("0001-01-01 [0:.]+ \\+00:00")) {
      throw new ValueException(
          Problem.quote(moment)
              + ", which is too early to be read exactly from a procedure unless that casts it to"
              + " text");
    }
  }

  /** Skips the row counts of the procedure's other statements. Returns whether a result follows. */
  private static boolean advance(Statement statement, boolean isResult) throws SQLException {
    boolean found = isResult;
    while (!found && statement.getLargeUpdateCount() >= 0) {
      found = statement.getMoreResults();
    }
    return found;
  }

  private void requireAsDescribed(ResultSetMetaData result) throws SQLException {
    List<String> names = new ArrayList<>();
    while (names.size() < result.getColumnCount()) {
      names.add(result.getColumnLabel(names.size() + 1));
    }
    if (!names.equals(List.copyOf(types().keySet()))) {
      throw unexpected("columns that differ from its description");
    }
  }

  private TidemarkException unexpected(String what) {
    session.abort();
    return new TidemarkException(
        ErrorCode.READ_FAILED,
        "the procedure of " + read.key() + " returned " + what,
        read.place(),
        "make it return one result with the same columns every time, even when that has no rows");
  }

  /** A procedure can still fail after its last row, and then the rows cannot be trusted. */
  private final class Rows implements BatchReader {
    private final JdbcBatchReader rows;
    private final Statement statement;
    private boolean ended;

    Rows(JdbcBatchReader rows, Statement statement) {
      this.rows = rows;
      this.statement = statement;
    }

    @Override
    public @Nullable Batch next() {
      Batch batch = ended ? null : rows.next();
      if (batch == null && !ended) {
        try (Statement rest = statement) {
          ended = true;
          if (advance(rest, rest.getMoreResults())) {
            throw unexpected("more than one result");
          }
        } catch (SQLException e) {
          throw session.explain(e);
        }
      }
      return batch;
    }

    @Override
    public void close() {
      if (!ended) {
        rows.close();
      }
    }
  }
}
