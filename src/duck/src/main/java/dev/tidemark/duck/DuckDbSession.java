package dev.tidemark.duck;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.NativeType;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeNames;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** A DuckDB connection that gives the same results on every machine, and downloads nothing. */
public final class DuckDbSession implements AutoCloseable {
  /** What one database may keep in memory, outside the heap. */
  public static final long MEMORY_BYTES = Math.max(1L << 30, Runtime.getRuntime().maxMemory());

  /** The settings that every database is opened with. */
  public static final Map<String, String> SETTINGS =
      Map.of(
          "autoinstall_known_extensions", "false",
          "autoload_known_extensions", "false",
          "jdbc_stream_results", "true",
          "memory_limit", MEMORY_BYTES + "B");

  /** What every connection runs first. */
  public static final String SESSION = "SET TimeZone = 'UTC'; SET Calendar = 'gregorian'";

  private static final String INPUT = "tidemark_input";
  private static final long SPARE_BYTES = 128 << 20;

  /** DuckDB may buffer tens of thousands of rows for the reader, if rows are at most this size. */
  private static final int BUFFERED_ROW_BYTES = 512;

  private final DuckDBConnection connection;
  private @Nullable BufferAllocator allocator;

  /** Work that reads an exposed batch. */
  public interface Work {
    void run() throws SQLException;
  }

  private DuckDbSession(DuckDBConnection connection) {
    this.connection = connection;
  }

  /** Works on a connection that was opened with {@link #SETTINGS} and has run {@link #SESSION}. */
  public static DuckDbSession over(Connection connection) throws SQLException {
    return new DuckDbSession(connection.unwrap(DuckDBConnection.class));
  }

  /**
   * Opens an empty database.
   *
   * @param spill a folder for what outgrows memory; null if nothing will
   */
  public static DuckDbSession inMemory(int threads, @Nullable Path spill) {
    Properties settings = new Properties();
    settings.putAll(SETTINGS);
    settings.put("threads", Integer.toString(threads));
    settings.put("enable_external_file_cache", "false");
    settings.put("temp_directory", spill == null ? "" : spill.toString());
    try {
      DuckDbSession duck = over(new DuckDBDriver().connect("jdbc:duckdb:", settings));
      duck.execute(SESSION);
      return duck;
    } catch (SQLException e) {
      throw new IllegalStateException("cannot start DuckDB", e);
    }
  }

  /** DuckDB's own message, without the driver's wrapping or the excerpt of the statement. */
  public static String reason(Exception e) {
    return String.valueOf(e.getMessage())
        .replaceAll("\\s{80,}+", " ")
        .replaceFirst(
            "(?s)^.*(pending query result\\s+Error: |CDataJniException\\{errno=-?\\d+, message=)",
            "")
        .replaceFirst("(?s)\\s*(LINE \\d+:|Candidate functions:).*", "")
        .replaceAll("\\s*\\n\\s*", " ")
        .replaceFirst("[.}\\s]+$", "");
  }

  /** A path as DuckDB's file functions take it, with no character left to act as a glob. */
  public static String fileLiteral(Path file) {
    return Identifiers.literal(file.toString().replaceAll("[*?\\[]", "[$0]"));
  }

  /** A cursor value as a typed literal. */
  public static String literal(CursorValue value) {
    String quoted = Identifiers.literal(value.toString().replaceFirst("^\\+", ""));
    return switch (value.type()) {
      case INTEGER ->
          "CAST(" + quoted + (value.number().precision() > 18 ? " AS HUGEINT)" : " AS BIGINT)");
      case DECIMAL -> "(" + value + ")";
      case DATE -> "CAST(" + quoted + " AS DATE)";
      case ROWVERSION, LSN, BINLOG, CDC_LSN -> "CAST(" + value.number() + " AS HUGEINT)";
      case TIMESTAMP, DATETIME2 -> "CAST(" + quoted + " AS TIMESTAMP)";
      case TIMESTAMPTZ, DATETIMEOFFSET, TEXT -> "CAST(" + quoted + " AS TIMESTAMPTZ)";
    };
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The memory limit for work that must hold this many bytes at once and cannot spill them. */
  public static long memoryFor(long heldBytes) {
    return Math.max(MEMORY_BYTES, heldBytes + heldBytes / 8 + SPARE_BYTES);
  }

  /** Sets the limit of the whole database. It fails if more than that is in use. */
  public void limitMemory(long bytes) throws SQLException {
    execute("SET memory_limit = '" + bytes + "B'");
  }

  /** Keeps filters and joins from gathering small chunks of wide rows into full ones. */
  public void keepChunksSmall() throws SQLException {
    execute("SET enable_caching_operators = false; SET threads = 1");
  }

  /** A small result as text, with NULL as the empty string. */
  public List<List<String>> rows(String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(requireNonNullElse(result.getString(i), ""));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** The columns of a query, which is bound and not run. A type with no match is read as text. */
  public Schema describe(String query) throws SQLException {
    List<Column> columns = new ArrayList<>();
    for (List<String> row : rows("DESCRIBE " + query)) {
      String declared = row.get(1).replace("\"NULL\"", "INTEGER");
      DataType type = TypeNames.parse(declared).orElse(DataType.TEXT);
      columns.add(new Column(row.get(0), type, new NativeType(TypeNames.DIALECT, declared)));
    }
    return new Schema(columns);
  }

  /**
   * Streams a query's result. A column that is wanted in another type is converted through text.
   *
   * @param explain turns a failure in the middle of the result into an error for the user
   */
  public BatchReader read(DuckDbQuery query, Function<Exception, TidemarkException> explain)
      throws SQLException {
    if (query.rowBytes() > BUFFERED_ROW_BYTES) {
      // DuckDB counts a buffered text as 16 bytes, however long it is.
      execute("SET streaming_buffer_size = '1KB'");
    }
    return new ArrowResult(connection.createStatement(), query, allocator(), explain);
  }

  /** A query over the batch that was passed to {@link #expose}, with DuckDB's column types. */
  public static String exposed(Schema schema) {
    return typed(schema, INPUT);
  }

  /** A query that renames and casts the columns {@code c0, c1, ...} of a relation to a schema. */
  public static String typed(Schema schema, String relation) {
    return select(schema, i -> "c" + i) + " FROM " + relation;
  }

  /** A query with the columns of a schema, and no rows. */
  public static String none(Schema schema) {
    return select(schema, i -> "NULL") + " WHERE false";
  }

  private static String select(Schema schema, IntFunction<String> value) {
    StringJoiner items = new StringJoiner(", ", "SELECT ", "");
    for (int i = 0; i < schema.size(); i++) {
      String name = Identifiers.quote(schema.get(i).name());
      items.add("CAST(" + value.apply(i) + " AS " + TypeNames.of(schema.get(i)) + ") AS " + name);
    }
    return items.toString();
  }

  /** Lets one statement in {@code work} scan a batch, through {@link #exposed}. */
  public void expose(Batch batch, Work work) throws SQLException {
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator())) {
      Data.exportArrayStream(allocator(), new ArrowInput(batch, allocator()), stream);
      try {
        connection.registerArrowStream(INPUT, stream);
        work.run();
      } finally {
        // A scan releases the stream itself. If the optimiser removed the scan, we must do so.
        if (stream.snapshot().release != 0) {
          stream.release();
        }
      }
    }
  }

  private BufferAllocator allocator() {
    if (allocator == null) {
      allocator = new RootAllocator();
    }
    return allocator;
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw new IllegalStateException("cannot close DuckDB", e);
    }
  }
}
