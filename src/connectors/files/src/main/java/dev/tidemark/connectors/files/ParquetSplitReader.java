package dev.tidemark.connectors.files;

import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.text.InferredTextSchema;
import dev.tidemark.connectors.text.TextFile;
import dev.tidemark.connectors.text.TextFileRange;
import dev.tidemark.duck.DuckDbQuery;
import dev.tidemark.duck.DuckDbSession;
import dev.tidemark.io.ChunkMeter;
import dev.tidemark.io.LocalCopy;
import dev.tidemark.parquet.ParquetPrecision;
import dev.tidemark.parquet.RowGroupCutter;
import dev.tidemark.parquet.RowWidthEstimator;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads Parquet with DuckDB, one file at a time, so that DuckDB never widens a file's types. */
final class ParquetSplitReader implements AutoCloseable {
  /** About how many bytes of a piece or a large object are copied to local disk at a time. */
  private static final long EXCERPT_BYTES = 64 << 20;

  /**
   * The columns that DuckDB finds in a file.
   *
   * @param atRisk whether DuckDB could lose digits of a value
   */
  private record FileSchema(Schema columns, boolean atRisk) {}

  private final FileListing listing;
  private final FileStore store;

  /** A cache, because most files are alike and a query costs far more than reading a footer. */
  private final Map<List<Object>, FileSchema> schemas = new HashMap<>();

  private @Nullable DuckDbSession duck;

  ParquetSplitReader(FileListing listing) {
    this.listing = listing;
    store = listing.store();
  }

  /** Reads only the footers, to find all columns and the places where each file can be cut. */
  InferredTextSchema inferSchema(List<StoredFile> files, String remembered, long pieceBytes) {
    ParquetSchemaMerger columns = new ParquetSchemaMerger(remembered);
    List<InferredTextSchema.Entry> entries = new ArrayList<>();
    long rows = 0;
    for (StoredFile file : files) {
      try (LocalCopy copy = new LocalCopy(store, file)) {
        copy.fetchFooter();
        Optional<ParquetFooter> footer = ParquetFooter.of(copy.path());
        Schema own = schemaOf(copy.path(), footer).columns();
        columns.addFile(own);
        for (Map.Entry<String, @Nullable String> folder : listing.partition(file).entrySet()) {
          if (own.find(folder.getKey()).isEmpty()) {
            columns.addFolder(folder.getKey(), folder.getValue());
          }
        }
        List<TextFileRange> pieces =
            footer.map(found -> found.pieces(pieceBytes)).orElse(List.of(TextFileRange.WHOLE));
        entries.add(new InferredTextSchema.Entry("", pieces));
        rows += footer.map(found -> found.footer().getNum_rows()).orElse(0L);
      } catch (SQLException | IOException e) {
        throw unreadable(file, e);
      }
    }
    return new InferredTextSchema(columns.schema(), entries, columns.toState(), rows, List.of());
  }

  private FileSchema schemaOf(Path path, Optional<ParquetFooter> footer) throws SQLException {
    FileSchema described = footer.map(found -> schemas.get(found.schemaKey())).orElse(null);
    if (described == null) {
      Schema columns = duck().describe("FROM " + scan(path));
      String schema = "parquet_schema(" + DuckDbSession.fileLiteral(path) + ")";
      String atRisk = "SELECT 1 FROM " + schema + " WHERE " + ParquetPrecision.AT_RISK;
      described = new FileSchema(columns, !duck().rows(atRisk).isEmpty());
      if (footer.isPresent()) {
        schemas.put(footer.get().schemaKey(), described);
      }
    }
    return described;
  }

  /** Streams the row groups that start in a piece. */
  BatchReader read(StoredFile file, TextFileRange piece, Schema wanted) {
    boolean isWhole = piece.equals(TextFileRange.WHOLE);
    try {
      if (isWhole && (file.size() <= EXCERPT_BYTES || store.local(file.path()).isPresent())) {
        return new Rows(file, wanted, null, List.of(piece));
      }
      try (LocalCopy copy = new LocalCopy(store, file)) {
        copy.fetchFooter();
        ParquetFooter footer = ParquetFooter.of(copy.path()).orElse(null);
        List<TextFileRange> runs =
            footer == null ? List.of(TextFileRange.WHOLE) : footer.pieces(EXCERPT_BYTES);
        if (isWhole && runs.size() == 1) {
          return new Rows(file, wanted, null, runs);
        }
        if (footer == null) {
          throw new IOException("its footer is damaged");
        }
        List<TextFileRange> inPiece = new ArrayList<>();
        for (TextFileRange run : runs) {
          long start = Math.max(run.start(), piece.start());
          long end = Math.min(run.end(), piece.end());
          if (start < end) {
            inPiece.add(new TextFileRange(start, end, 1));
          }
        }
        return new Rows(file, wanted, footer, inPiece);
      }
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  /** A column in the file takes priority over a partition folder with the same name. */
  private BatchReader query(
      StoredFile file, Path path, Optional<ParquetFooter> footer, Schema wanted, long rowBytes)
      throws IOException, SQLException {
    FileSchema described = schemaOf(path, footer);
    if (described.atRisk()) {
      ParquetPrecision.require(path, name -> wanted.find(name).isPresent());
    }
    Map<String, @Nullable String> folders = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    folders.putAll(listing.partition(file));
    Schema inFile = described.columns();
    StringJoiner sql = new StringJoiner(", ", "SELECT ", " FROM " + scan(path));
    for (String name : wanted.names()) {
      String value = folders.get(name);
      String constant = (value == null ? "NULL" : Identifiers.literal(value)) + "::VARCHAR";
      sql.add(inFile.find(name).map(own -> Identifiers.quote(own.name())).orElse(constant));
    }
    Schema actual =
        wanted.map(
            column -> inFile.find(column.name()).orElse(Column.of(column.name(), DataType.TEXT)));
    return duck()
        .read(new DuckDbQuery(sql.toString(), actual, wanted, rowBytes), e -> unreadable(file, e));
  }

  private static String scan(Path path) {
    return "read_parquet(" + DuckDbSession.fileLiteral(path) + ", hive_partitioning = false)";
  }

  private TidemarkException unreadable(StoredFile file, Exception e) {
    String reason =
        e instanceof FileSystemException failure
            ? Problem.reason(failure)
            : DuckDbSession.reason(e);
    String fix = "check that it is whole and is Parquet";
    return TextFile.unreadable(store.nameOf(file.path()), reason, fix).because(e);
  }

  private DuckDbSession duck() {
    if (duck == null) {
      duck = DuckDbSession.inMemory(1, null);
    }
    return duck;
  }

  @Override
  public void close() {
    if (duck != null) {
      duck.close();
    }
  }

  /** Reads a whole file, or a sequence of excerpts of the file. */
  private final class Rows implements BatchReader {
    private final StoredFile file;
    private final Schema wanted;
    private final @Nullable ParquetFooter footer;
    private final Iterator<TextFileRange> runs;
    private @Nullable Closeable copy;
    private @Nullable RowGroupCutter cutter;
    private @Nullable BatchReader current;

    Rows(StoredFile file, Schema wanted, @Nullable ParquetFooter footer, List<TextFileRange> runs) {
      this.file = file;
      this.wanted = wanted;
      this.footer = footer;
      this.runs = runs.iterator();
    }

    @Override
    public @Nullable Batch next() {
      Batch batch = current == null ? null : current.next();
      try {
        while (batch == null && openNext()) {
          batch = requireNonNull(current).next();
        }
      } catch (SQLException | IOException e) {
        throw unreadable(file, e);
      }
      return batch;
    }

    /** Opens the next small file that was cut from wide rows, or else the next excerpt. */
    private boolean openNext() throws IOException, SQLException {
      closeQuery();
      Path small = cutter == null ? null : cutter.next();
      if (small != null) {
        current = query(file, small, ParquetFooter.of(small), wanted, 0);
        return true;
      }
      if (!runs.hasNext()) {
        return false;
      }
      close();
      Path path = fetch(runs.next());
      Optional<ParquetFooter> own = ParquetFooter.of(path);
      long widest =
          own.isEmpty()
              ? 0
              : RowWidthEstimator.widestChunk(path, own.get().footer(), this::isWanted);
      if (widest > ChunkMeter.WIDE_CHUNK_BYTES && own.orElseThrow().isWritable()) {
        cutter = new RowGroupCutter(path, own.orElseThrow().footer(), this::isWanted);
        return openNext();
      }
      current = query(file, path, own, wanted, widest / ChunkMeter.CHUNK_ROWS);
      return true;
    }

    /** Matches by prefix, as DuckDB renames columns that are empty or differ only in case. */
    private boolean isWanted(String name) {
      return name.isEmpty()
          || wanted.names().stream()
              .anyMatch(own -> own.regionMatches(true, 0, name, 0, name.length()));
    }

    private Path fetch(TextFileRange run) throws IOException {
      if (footer == null) {
        LocalCopy whole = new LocalCopy(store, file);
        copy = whole;
        whole.fetchAll();
        return whole.path();
      }
      // A temporary folder is private, so other users of the machine cannot read the rows.
      Path folder = Files.createTempDirectory("tidemark-");
      Path excerpt = folder.resolve("excerpt.parquet");
      copy =
          () -> {
            Files.deleteIfExists(excerpt);
            Files.delete(folder);
          };
      footer.writeExcerpt(store, file, run, this::isWanted, excerpt);
      return excerpt;
    }

    private void closeQuery() {
      BatchReader open = current;
      current = null;
      if (open != null) {
        open.close();
      }
    }

    @Override
    public void close() {
      Closeable fetched = copy;
      Closeable cut = cutter;
      copy = null;
      cutter = null;
      try (fetched;
          cut) {
        closeQuery();
      } catch (IOException e) {
        throw unreadable(file, e);
      }
    }
  }
}
