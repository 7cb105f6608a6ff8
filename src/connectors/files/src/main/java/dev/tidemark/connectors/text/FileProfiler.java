package dev.tidemark.connectors.text;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.ColumnDeclaration;
import dev.tidemark.spi.type.DataType;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Reads a text file, or a byte range of it, to collect statistics about its columns and to find the
 * offsets at which the file can be cut into pieces.
 */
final class FileProfiler {
  /** The column types that are already known, and the target size of a piece. */
  record Settings(Map<String, DataType> types, long pieceBytes) {}

  private final TextFile file;
  private final Settings settings;
  private final TextDialect dialect;
  private final RecordReader records;
  private final NumberParser numberParser = new NumberParser();
  private final TimestampParser dateParser;
  private final List<FileColumnProfile> columns = new ArrayList<>();
  private final List<TextFileRange> pieces = new ArrayList<>();
  private final long start;
  private TextFileRange openPiece;
  private TextFileRange rest;
  private long count;

  /** The stream must be positioned at the start of the range. */
  FileProfiler(
      TextFile file, Settings settings, TextDialect dialect, InputStream in, TextFileRange range)
      throws IOException {
    this.file = file;
    this.settings = settings;
    this.dialect = dialect;
    dateParser = new TimestampParser(TextOptions.patterns(file.options()));
    records = RecordReader.of(file, in, dialect, range);
    start = range.start();
    openPiece = TextFileRange.from(start, range.line());
    rest = openPiece;
  }

  /** Whether the file is large, and can be read from the start of any record. */
  static boolean canCut(TextFile file, Settings settings, TextDialect dialect) {
    return !file.isGzip()
        && file.stored().size() > settings.pieceBytes()
        && (dialect.shape() != null || dialect.lined())
        && TextDecoding.isBytewise(Charset.forName(dialect.encoding()));
  }

  void limitRowsTo(int bytes) {
    records.limitRowsTo(bytes);
  }

  /**
   * Reads to the end of the range.
   *
   * @throws BadRowException for a bad row; if the row can be rejected, the next call continues
   */
  void readToEnd() throws IOException {
    addNewColumns();
    requireDeclared();
    boolean cuts = canCut(file, settings, dialect);
    for (RawRecord row = records.next(); row != null; row = records.next()) {
      addNewColumns();
      for (int i = 0; i < row.size(); i++) {
        if (row.slot(i) >= 0) {
          columns.get(row.slot(i)).add(row, i);
        }
      }
      count++;
      TextFileRange next = cuts ? records.rest().orElse(openPiece) : openPiece;
      if (next.start() - openPiece.start() >= settings.pieceBytes()) {
        cutAt(next);
      }
      addBlock(cuts ? openPiece.start() + settings.pieceBytes() : Long.MAX_VALUE);
    }
    rest = records.rest().orElse(openPiece);
    if (!columns.isEmpty()) {
      file.constants().keySet().forEach(records::slotOf);
    }
    addNewColumns();
  }

  private void addBlock(long before) {
    CsvBlock block = records.nextBlock(before, Integer.MAX_VALUE);
    if (block != null) {
      for (int column = 0; column < block.columns; column++) {
        if (records.slotOfColumn(column) >= 0) {
          columns.get(records.slotOfColumn(column)).addAll(block, column);
        }
      }
      count += block.rows;
    }
  }

  private void cutAt(TextFileRange next) {
    if (next.start() > openPiece.start() && next.start() < file.stored().size()) {
      pieces.add(new TextFileRange(openPiece.start(), next.start(), openPiece.line()));
      openPiece = TextFileRange.from(next.start(), next.line());
    }
  }

  /** Adds the profile of the next range, and adds {@code lines} to its line numbers. */
  void append(FileProfiler later, long lines) {
    Map<String, FileColumnProfile> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    columns.forEach(column -> byName.put(column.name(), column));
    for (FileColumnProfile column : later.columns) {
      FileColumnProfile own = byName.get(column.name());
      if (own == null) {
        own = column(column.name());
        columns.add(own);
      }
      own.append(column, lines);
    }
    later.pieces().forEach(piece -> cutAt(piece.plusLines(lines)));
    unwanted().addAll(later.unwanted());
    count += later.count;
    rest = later.rest.plusLines(lines);
  }

  private void addNewColumns() {
    while (columns.size() < records.names().size()) {
      columns.add(column(records.names().get(columns.size())));
    }
  }

  private FileColumnProfile column(String name) {
    DataType type = settings.types().get(name);
    boolean typed = type != null;
    boolean mayBeNumber = type == null || ColumnProfile.isNumber(type);
    boolean mayBeDate = type == null || ColumnProfile.isDateTime(type);
    return new FileColumnProfile(
        name,
        mayBeNumber ? new DecimalMarkInference(file, dialect, numberParser, typed) : null,
        mayBeDate ? new DateOrderInference(file, dateParser, typed) : null);
  }

  private void requireDeclared() {
    CsvLayout layout = dialect.shape();
    if (layout == null || layout.columns().isEmpty() || count > 0) {
      return;
    }
    Set<String> present = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    present.addAll(layout.columns());
    present.addAll(file.constants().keySet());
    for (ColumnDeclaration declaration : file.read().columns()) {
      if (!present.contains(declaration.name())) {
        throw new TidemarkException(
            ErrorCode.MISSING_COLUMN,
            file.name() + " has no column " + Problem.quote(declaration.name()),
            declaration.place(),
            NameSuggestions.among(declaration.name(), layout.columns()));
      }
    }
  }

  TextFile file() {
    return file;
  }

  TextDialect dialect() {
    return dialect;
  }

  List<FileColumnProfile> columns() {
    return columns;
  }

  /** Some of the columns that {@code columns:} leaves out. */
  Set<String> unwanted() {
    return records.unwanted();
  }

  long start() {
    return start;
  }

  /** Returns the rest of the file. It is valid after the range has been read. */
  TextFileRange rest() {
    return rest;
  }

  long count() {
    return count;
  }

  List<TextFileRange> pieces() {
    return Stream.concat(pieces.stream(), Stream.of(openPiece)).toList();
  }
}
