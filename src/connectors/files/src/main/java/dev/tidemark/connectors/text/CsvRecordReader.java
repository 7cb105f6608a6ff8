package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.connectors.text.RawRecord.Form;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the records of a CSV file. An empty field is NULL, and "" is the empty string. */
final class CsvRecordReader extends RecordReader {
  private static final Pattern TOTAL =
      Pattern.compile(
          "(?iu)\\s*+(grand"
              + " |sub-?)?(totals?|totale|totaal|sum|summe|gesamt(summe)?|итого|合计|合計)\\s*+:?\\s*+");

  private final Charset charset;
  private final CsvLayout layout;
  private final List<String> columns;
  private final CsvLexer lexer;
  private final int[] slots;
  private final byte[] nullText;
  private final boolean skipsBlanks;
  private final boolean findsTotals;
  private final boolean findsHeaders;
  private final Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /** Hashes of each name's length and first letter, to see quickly that a row is no header. */
  private final BitSet nameHashes = new BitSet();

  private final Map<Skip, CountedWarning> skipped = new EnumMap<>(Skip.class);
  private final @Nullable CsvBlock block;
  private long end;

  /** The rows before this offset are read one by one. */
  private long blocksFrom;

  /** The reasons for skipping a line, with the wording of their warnings. */
  private enum Skip {
    TITLE(
        "line",
        "above the header",
        "if that is wrong, or to be rid of this warning, set 'skip_rows'"),
    BLANK(
        "blank row", "", "set 'skip_blank_rows: false' to load a row of bare delimiters as NULLs"),
    HEADER("repeated header", "", "remove them, unless the files are meant to be joined so"),
    FOOTER("footer row", "", "remove 'skip_footer' if the files have no footer");

    private final String unit;
    private final String where;
    private final String fix;

    Skip(String unit, String where, String fix) {
      this.unit = unit;
      this.where = where;
      this.fix = fix;
    }
  }

  CsvRecordReader(
      TextFile file, InputStream in, Charset charset, CsvLayout layout, TextFileRange piece)
      throws IOException {
    super(file);

    this.charset = charset;
    this.layout = layout;
    columns = layout.columns();
    slots = columns.stream().mapToInt(this::slotOf).toArray();
    Options options = file.options();
    nullText = options.get(TextOptions.NULL_STRING).getBytes(UTF_8);
    // In a file with one column, an empty line is how programs write NULL.
    boolean mayBeHandMade = !file.isFromTidemark() && columns.size() > 1;
    skipsBlanks = options.find(TextOptions.SKIP_BLANK_ROWS).orElse(mayBeHandMade);
    findsTotals = mayBeHandMade && !options.has(TextOptions.SKIP_FOOTER);
    findsHeaders = mayBeHandMade && layout.headerLine() > 0;
    for (String name : columns) {
      byte[] bytes = name.getBytes(UTF_8);
      names.add(name);
      nameHashes.set(nameHash(bytes, 0, bytes.length));
    }
    if (piece.start() == 0 && layout.titles() > 0) {
      skip(Skip.TITLE, layout.headerLine() - layout.titles(), layout.titles());
    }
    lexer = lexer(in, piece);
    boolean hasBlocks =
        !columns.isEmpty() && columns.size() == layout.fields() && file.constants().isEmpty();
    block = hasBlocks ? lexer.newBlock(columns.size()) : null;
    end = columns.isEmpty() ? 0 : piece.end();
    int footer = options.find(TextOptions.SKIP_FOOTER).orElse(0);
    if (footer > 0 && end == TextFileRange.WHOLE.end()) {
      findFooter(piece, footer);
    }
  }

  private CsvLexer lexer(InputStream in, TextFileRange piece) throws IOException {
    CsvLexer started =
        new CsvLexer(file, in, charset, piece).withDelimiter(layout.delimiter(), layout.spaced());
    started.skipTo(layout.firstLine(), new RawRecord());
    return started;
  }

  /** Ends the piece before its last non-blank rows. This reads the piece one extra time. */
  private void findFooter(TextFileRange piece, int rows) throws IOException {
    try (InputStream in = file.open(piece.start())) {
      CsvLexer ahead = lexer(in, piece);
      Deque<TextFileRange> last = new ArrayDeque<>();
      RawRecord row = new RawRecord();
      for (long start = ahead.offset(); ahead.readRecord(row); start = ahead.offset()) {
        if (!isBlank(row)) {
          last.addLast(new TextFileRange(start, ahead.offset(), row.line()));
        }
        if (last.size() > rows) {
          last.removeFirst();
        }
      }
      if (!last.isEmpty()) {
        end = last.getFirst().start();
        skip(Skip.FOOTER, last.getFirst().line(), last.size());
      }
    }
  }

  @Override
  boolean read(RawRecord row) throws IOException {
    while (lexer.offset() < end && lexer.readRecord(row)) {
      if (isBlank(row) && (skipsBlanks || row.size() != layout.fields())) {
        skip(Skip.BLANK, row.line(), 1);
      } else if (findsHeaders && isHeader(row)) {
        skip(Skip.HEADER, row.line(), 1);
      } else {
        check(row);
        for (int i = 0; i < slots.length; i++) {
          int from = row.start(i);
          boolean isNull =
              row.form(i) == Form.BARE
                  && row.end(i) - from == nullText.length
                  && Arrays.equals(row.data(), from, row.end(i), nullText, 0, nullText.length);
          row.label(i, isNull ? Form.NULL : Form.BARE, slots[i]);
        }
        return true;
      }
    }
    return false;
  }

  @Override
  @Nullable CsvBlock nextBlock(long before, int maxRows) {
    if (block == null || lexer.offset() < blocksFrom) {
      return null;
    }
    lexer.readBlock(block, Math.min(before, end), maxRows, this::isData);
    if (nullText.length > 0) {
      block.markNulls(nullText);
    }
    return block.rows == 0 ? null : block;
  }

  @Override
  int slotOfColumn(int column) {
    return slots[column];
  }

  @Override
  void unreadBlock() {
    blocksFrom = lexer.offset();
    lexer.unread(requireNonNull(block));
  }

  /** Whether the row that was just scanned is certainly neither blank nor a repeated header. */
  private boolean isData(CsvBlock scanned) {
    byte[] data = scanned.data;
    int first = scanned.rows * scanned.columns;
    int last = first + scanned.columns - 1;
    int from = scanned.starts[last];
    int to = from + Math.max(0, scanned.lengths[last]);
    boolean isTrimmed = from == to || (isVisible(data[from]) && isVisible(data[to - 1]));
    if (findsHeaders && (!isTrimmed || nameHashes.get(nameHash(data, from, to)))) {
      return false;
    }
    for (int field = first; field <= last; field++) {
      if (scanned.lengths[field] > 0 && isVisible(data[scanned.starts[field]])) {
        return true;
      }
    }
    return false;
  }

  /** Whether a byte is no part of white space, which includes the no-break space C2 A0. */
  private static boolean isVisible(byte b) {
    return b > ' ' || (b < 0 && b != (byte) 0xC2 && b != (byte) 0xA0);
  }

  private static boolean isBlank(RawRecord row) {
    for (int i = 0; i < row.size(); i++) {
      if (row.form(i) != Form.BARE || !row.isBlank(i)) {
        return false;
      }
    }
    return true;
  }

  private static int nameHash(byte[] bytes, int from, int to) {
    return from == to ? 0 : ((to - from) & 31) << 5 | (bytes[from] < 0 ? 0 : bytes[from] & 31);
  }

  private boolean isHeader(RawRecord row) {
    int last = Math.min(row.size(), columns.size()) - 1;
    int from = row.skipSpace(row.start(last), row.end(last));
    if (row.size() < columns.size()
        || !nameHashes.get(nameHash(row.data(), from, row.trimSpace(from, row.end(last))))) {
      return false;
    }
    Set<String> found = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    boolean inOrder = true;
    for (int i = 0; i < columns.size(); i++) {
      String name = row.isBlank(i) ? CsvLayout.unnamed(i) : row.text(i).strip();
      if (!names.contains(name)) {
        return false;
      }
      found.add(name);
      inOrder &= name.equalsIgnoreCase(columns.get(i));
    }
    if (!inOrder && found.size() == names.size()) {
      throw BadRowException.ofFile(
          row.line(),
          "the header is repeated with its columns in another order",
          "put the rows from here on in a file of their own");
    }
    return inOrder;
  }

  private void check(RawRecord row) throws IOException {
    long line = row.line();
    if (lexer.misquoted() >= 0) {
      BadRowException bad = misquoted(line, columnAt(lexer.misquoted()));
      // If the record spans several lines, a stray quote has swallowed good rows.
      throw lexer.line() > line + 1 ? bad.asFatal() : bad;
    }
    if (lexer.undecodable() >= 0) {
      throw BadRowException.undecodable(line, columnAt(lexer.undecodable()), charset);
    }
    if (findsTotals && lexer.onlyBlanksFollow()) {
      refuseTotals(row);
    }
    if (row.size() != layout.fields()) {
      throw wrongFieldCount(row);
    }
    for (int i = columns.size(); i < row.size(); i++) {
      if (!row.isBlank(i)) {
        String value = Problem.quote(row.text(i));
        throw BadRowException.of(
            line,
            null,
            "the line has " + value + " after the last column, " + lastColumn(),
            "name that column in the header, or put a value that holds the delimiter in quotes");
      }
    }
  }

  static BadRowException misquoted(long line, @Nullable String column) {
    String what = BadRowException.subject(column) + " has text after a closing quote";
    String fix = "write a quote inside a field as two quotes, or set 'quote' or 'delimiter'";
    return BadRowException.of(line, column, what, fix);
  }

  private BadRowException wrongFieldCount(RawRecord row) throws IOException {
    String missing = columnAt(row.size());
    String fix = "correct the line, or set 'delimiter'";
    if (row.line() < layout.firstLine() + 5) {
      fix += ", or 'skip_rows' if there is a title above the header";
    }
    if (row.size() < layout.fields() || lexer.onlyBlanksFollow()) {
      fix += ", or 'skip_footer' if this is a footer";
    }
    String found = row.size() + (row.size() == 1 ? " field" : " fields");
    String expected = layout.fields() + (layout.fields() == 1 ? " is" : " are");
    String ending = row.size() < layout.fields() ? "has no delimiter after" : "goes on past";
    String where =
        missing == null
            ? ending + " column " + lastColumn()
            : "ends before column " + Problem.quote(missing);
    String what = "the line has " + found + " where " + expected + " expected, and " + where;
    return BadRowException.of(row.line(), missing, what, fix);
  }

  private String lastColumn() {
    return Problem.quote(columns.get(columns.size() - 1));
  }

  private void refuseTotals(RawRecord row) {
    int[] filled = IntStream.range(0, row.size()).filter(i -> !row.isBlank(i)).toArray();
    IntPredicate hasDigit = i -> row.text(i).chars().anyMatch(Character::isDigit);
    String label = filled.length > 1 ? row.text(filled[0]) : "";
    if (TOTAL.matcher(label).matches() && Arrays.stream(filled).skip(1).allMatch(hasDigit)) {
      String what =
          "the last row starts with "
              + Problem.quote(label)
              + ", so it could be a total of the others";
      String fix = "set 'skip_footer: 1' to leave it out, or 'skip_footer: 0' to load it";
      throw BadRowException.of(row.line(), columnAt(filled[0]), what, fix);
    }
  }

  private @Nullable String columnAt(int field) {
    return field < columns.size() ? columns.get(field) : null;
  }

  private void skip(Skip why, long line, long count) {
    CountedWarning earlier = skipped.get(why);
    if (earlier == null) {
      String what = file.read().key() + ": passed over " + CountedWarning.COUNT + " " + why.where;
      FileLine place = new FileLine(file.name(), line);
      Problem warning = new Problem(ErrorCode.LINES_SKIPPED, what.strip(), place, why.fix);
      earlier = new CountedWarning(warning, why.unit, 0);
    }
    skipped.put(why, new CountedWarning(earlier.warning(), why.unit, earlier.count() + count));
  }

  @Override
  Optional<TextFileRange> rest() {
    return Optional.of(TextFileRange.from(lexer.offset(), lexer.line()));
  }

  @Override
  String originalText(RawRecord last) {
    return lexer.originalText();
  }

  @Override
  List<CountedWarning> warnings() {
    return List.copyOf(skipped.values());
  }
}
