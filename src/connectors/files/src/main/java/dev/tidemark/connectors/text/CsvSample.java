package dev.tidemark.connectors.text;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds the first non-blank records of a CSV file, split with one candidate delimiter.
 *
 * @param start the line at which the sample starts
 */
record CsvSample(char delimiter, boolean spaced, long start, List<CsvSample.Line> lines) {
  private static final int MAX_LINES = 50;
  private static final int MAX_BYTES = 1 << 18;

  /**
   * One sampled record.
   *
   * @param next the number of the line after the record
   * @param cells the fields, without surrounding white space
   * @param indented how many cells after the first started with a space
   */
  record Line(
      long number,
      long next,
      List<String> cells,
      int indented,
      boolean undecodable,
      @Nullable BadRowException error) {
    int filled() {
      return (int) cells.stream().filter(cell -> !cell.isEmpty()).count();
    }

    /** Returns the number of cells, not counting empty cells at the end. */
    int usedWidth() {
      int reach = cells.size();
      while (reach > 0 && cells.get(reach - 1).isEmpty()) {
        reach--;
      }
      return reach;
    }

    String cell(int position) {
      return position < cells.size() ? cells.get(position) : "";
    }
  }

  static CsvSample of(CsvLexer lexer, char delimiter, boolean spaced, long start)
      throws IOException {
    RawRecord row = new RawRecord();
    lexer.withDelimiter(delimiter, spaced).skipTo(start, row);
    List<Line> lines = new ArrayList<>();
    long from = lexer.offset();
    try {
      while (lines.size() < MAX_LINES
          && (lines.isEmpty() || lexer.offset() - from < MAX_BYTES)
          && lexer.readRecord(row)) {
        Line line = line(lexer, row);
        if (line.filled() > 0) {
          lines.add(line);
          // The stream buffers the whole sample, so an unclosed quote must not read far.
          row.limitTo(16 * MAX_BYTES);
        }
      }
    } catch (BadRowException e) {
      // A later error only ends the sample. The full read reports it, if it is a real error.
      if (lines.isEmpty()) {
        lines.add(new Line(e.line(), e.line() + 1, List.of(), 0, false, e));
      }
    }
    return new CsvSample(delimiter, spaced, start, lines);
  }

  private static Line line(CsvLexer lexer, RawRecord row) {
    List<String> cells = new ArrayList<>();
    int indented = 0;
    for (int i = 0; i < row.size(); i++) {
      int from = row.skipSpace(row.start(i), row.end(i));
      cells.add(row.text(from, row.trimSpace(from, row.end(i))));
      boolean counts = i > 0 && from < row.end(i) && row.form(i) == RawRecord.Form.BARE;
      indented += counts && row.data()[row.start(i)] == ' ' ? 1 : 0;
    }
    BadRowException error =
        lexer.misquoted() < 0 ? null : CsvRecordReader.misquoted(row.line(), null);
    return new Line(row.line(), lexer.line(), cells, indented, lexer.undecodable() >= 0, error);
  }

  /** Returns the most common field count among lines with several fields, or else 1. */
  int width() {
    Map<Integer, Integer> counts = new TreeMap<>(Comparator.reverseOrder());
    lines.stream()
        .filter(line -> line.error == null && line.cells.size() > 1)
        .forEach(line -> counts.merge(line.cells.size(), 1, Integer::sum));
    return counts.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse(1);
  }

  /** Returns the share of lines with the usual width, or 0 if the delimiter seems to be text. */
  double consistency() {
    int width = width();
    long even =
        lines.stream().filter(line -> line.error == null && line.cells.size() == width).count();
    boolean parts =
        width > 1 && (lines.get(0).cells.size() > 1 || (even > 1 && 2 * even >= lines.size()));
    return parts ? (double) even / lines.size() : 0;
  }

  /** Whether the table was typed with a space after each delimiter. */
  boolean looksSpaced() {
    List<Line> first = lines.stream().filter(line -> line.filled() > 1).limit(2).toList();
    return first.size() == 2
        && first.get(0).indented >= first.get(0).filled() - 1
        && first.get(1).indented > 0;
  }
}
