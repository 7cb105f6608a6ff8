package dev.tidemark.connectors.text;

import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads one piece of a text file as typed batches. A bad row fails the read, or is rejected. */
public final class TextReader implements BatchReader {
  private final TextFile file;
  private final InputStream in;
  private final RecordReader records;
  private final Batch batch;
  private final List<ColumnParser> parsers = new ArrayList<>();
  private final Map<String, ColumnParser> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<@Nullable ColumnParser> bySlot = new ArrayList<>();
  private final List<CountedWarning> warnings = new ArrayList<>();

  /** The columns whose values can be far longer than their text, as 1e9999 is. */
  private final List<Vector> expanding = new ArrayList<>();

  private @Nullable RejectedRowWriter rejects;
  private boolean ended;

  /** {@code dialectJson} and {@code piece} come from an {@link InferredTextSchema.Entry}. */
  public TextReader(TextFile file, String dialectJson, TextFileRange piece, Schema schema) {
    this.file = file;
    TextDialect dialect = TextDialect.parse(dialectJson);
    ColumnFormats formats = new ColumnFormats(file, dialect);
    batch = new Batch(schema);
    for (int i = 0; i < schema.size(); i++) {
      addParser(new ColumnParser(schema.get(i).name(), batch.vector(i), formats));
    }
    for (Map.Entry<String, String> column : dialect.checked().entrySet()) {
      if (!byName.containsKey(column.getKey())) {
        Vector unused = new Vector(RememberedSchema.typeOf(column.getValue()));
        addParser(new ColumnParser(column.getKey(), unused, formats));
      }
    }
    if (dialect.assumed() && piece.start() == 0) {
      warnings.add(assumedEncoding(file));
    }
    try {
      in = file.open(piece.start());
      records = open(dialect, piece);
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  private void addParser(ColumnParser parser) {
    parsers.add(parser);
    byName.put(parser.name, parser);
    if (parser.vector.type().kind() == TypeKind.NUMERIC) {
      expanding.add(parser.vector);
    }
  }

  private RecordReader open(TextDialect dialect, TextFileRange piece) throws IOException {
    try {
      return RecordReader.of(file, in, dialect, piece);
    } catch (IOException | RuntimeException e) {
      in.close();
      if (e instanceof BadRowException bad) {
        throw new TidemarkException(bad.problemIn(file));
      }
      throw e;
    }
  }

  private static CountedWarning assumedEncoding(TextFile file) {
    String what =
        ": read " + CountedWarning.COUNT + " as Windows-1252, since the text is not UTF-8";
    String fix = "check the non-ASCII letters in the target, and set 'encoding'";
    FileLine place = FileLine.of(file.name());
    Problem warning = new Problem(ErrorCode.ASSUMED_ENCODING, file.read().key() + what, place, fix);
    return new CountedWarning(warning, "file", 1);
  }

  @Override
  public @Nullable Batch next() {
    parsers.forEach(parser -> parser.vector.clear());
    long bytes = 0;
    int rows = 0;
    while (!ended && rows < Batch.MAX_ROWS && bytes < Batch.MAX_BYTES) {
      int added = addBlock(rows);
      if (added > 0) {
        rows += added;
        bytes =
            parsers.stream().mapToLong(parser -> parser.vector.bytes()).sum()
                + (long) rows * parsers.size() * Long.BYTES;
        continue;
      }
      try {
        RawRecord row = records.next();
        if (row == null) {
          end();
        } else {
          add(row, rows);
          rows++;
          bytes += row.length() + (long) parsers.size() * Long.BYTES;
          for (Vector vector : expanding) {
            bytes += vector.length(rows - 1);
          }
        }
      } catch (BadRowException e) {
        reject(e, rows);
      } catch (IOException e) {
        throw file.unreadable(e);
      }
    }
    return rows == 0 ? null : batch;
  }

  /** Adds the plain rows that come next, and returns their number. */
  private int addBlock(int position) {
    CsvBlock block =
        expanding.isEmpty() ? records.nextBlock(Long.MAX_VALUE, Batch.MAX_ROWS - position) : null;
    if (block == null) {
      return 0;
    }
    findNewColumns();
    try {
      for (int column = 0; column < block.columns; column++) {
        int slot = records.slotOfColumn(column);
        ColumnParser parser = slot < 0 ? null : bySlot.get(slot);
        if (parser != null) {
          parser.addAll(block, column);
        }
      }
    } catch (BadRowException e) {
      // Read one by one, the rows are reported or rejected in their order.
      parsers.forEach(parser -> parser.vector.truncate(position));
      records.unreadBlock();
      return 0;
    }
    for (ColumnParser parser : parsers) {
      while (parser.vector.size() < position + block.rows) {
        parser.vector.addNull();
      }
    }
    return block.rows;
  }

  private void findNewColumns() {
    while (bySlot.size() < records.names().size()) {
      bySlot.add(byName.get(records.names().get(bySlot.size())));
    }
  }

  private void add(RawRecord row, int position) {
    findNewColumns();
    int filled = 0;
    for (int i = 0; i < row.size(); i++) {
      ColumnParser parser = row.slot(i) < 0 ? null : bySlot.get(row.slot(i));
      if (parser != null) {
        parser.add(row, i);
        filled++;
      }
    }
    for (int i = 0; filled < parsers.size() && i < parsers.size(); i++) {
      if (parsers.get(i).vector.size() == position) {
        parsers.get(i).vector.addNull();
      }
    }
  }

  private void reject(BadRowException bad, int position) {
    if (!bad.canBeRejected() || !TextOptions.rejects(file.options())) {
      throw new TidemarkException(bad.problemIn(file));
    }
    parsers.forEach(parser -> parser.vector.truncate(position));
    if (rejects == null) {
      rejects = new RejectedRowWriter(file, bad);
    }
    rejects.add(bad, records.originalText());
  }

  private void end() {
    ended = true;
    warnings.addAll(records.warnings());
    if (rejects != null) {
      warnings.add(rejects.finish());
    }
  }

  @Override
  public List<CountedWarning> warnings() {
    return List.copyOf(warnings);
  }

  @Override
  public void close() {
    try (in) {
      if (rejects != null) {
        rejects.close();
      }
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }
}
