package dev.tidemark.connectors.text;

import dev.tidemark.spi.problem.CountedWarning;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads the records of one piece of a text file, as named fields without types. */
abstract class RecordReader {
  private static final int SUGGESTED_NAMES = 100;

  final TextFile file;
  private final RawRecord row = new RawRecord();
  private final List<String> names = new ArrayList<>();
  private final Set<String> unwanted = new LinkedHashSet<>();
  private final Map<String, Integer> slots = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> declared = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final BitSet filled = new BitSet();

  RecordReader(TextFile file) {
    this.file = file;
    file.read().columns().forEach(declaration -> declared.add(declaration.name()));
  }

  /** The stream must be positioned at the start of the piece. The caller closes it. */
  static RecordReader of(TextFile file, InputStream in, TextDialect dialect, TextFileRange piece)
      throws IOException {
    Charset charset = Charset.forName(dialect.encoding());
    CsvLayout layout = dialect.shape();
    if (layout != null) {
      return new CsvRecordReader(file, in, charset, layout, piece);
    }
    return new JsonRecordReader(file, in, charset, dialect.lined(), piece);
  }

  /**
   * Fills the row with the next record. Returns false at the end.
   *
   * @throws BadRowException for a bad row; if the row can be rejected, the next call continues
   */
  abstract boolean read(RawRecord into) throws IOException;

  /**
   * Returns the plain rows that come next, or null if {@link #next} must read the next row. Column
   * {@code i} of a block has the slot {@link #slotOfColumn}.
   *
   * @param before the offset before which the rows must end
   */
  @Nullable CsvBlock nextBlock(long before, int maxRows) {
    return null;
  }

  int slotOfColumn(int column) {
    return column;
  }

  /** Makes {@link #next} give the rows of the block that was just read, one by one. */
  void unreadBlock() {}

  /** Returns the rest of the file, if it can be read independently of the earlier part. */
  abstract Optional<TextFileRange> rest();

  /** Returns the last record as text, as close to the original as possible. */
  abstract String originalText(RawRecord last);

  /** Returns the warnings about skipped lines. */
  List<CountedWarning> warnings() {
    return List.of();
  }

  final void limitRowsTo(int bytes) {
    row.limitTo(bytes);
  }

  final String originalText() {
    return originalText(row);
  }

  /** Returns the wanted columns that have been found so far. */
  final List<String> names() {
    return names;
  }

  /** Returns some of the columns that were found but not wanted, to suggest in messages. */
  final Set<String> unwanted() {
    return unwanted;
  }

  /** The next record with the file's constants, or null after the last. */
  final @Nullable RawRecord next() throws IOException {
    if (!read(row)) {
      return null;
    }
    if (!file.constants().isEmpty()) {
      addConstants();
    }
    return row;
  }

  private void addConstants() {
    filled.clear();
    for (int i = 0; i < row.size(); i++) {
      filled.set(row.slot(i) + 1);
    }
    file.constants().forEach(this::addConstant);
  }

  private void addConstant(String name, @Nullable String value) {
    int slot = slotOf(name);
    if (slot >= 0 && !filled.get(slot + 1)) {
      row.append(Objects.requireNonNullElse(value, ""));
      row.endField(value == null ? RawRecord.Form.NULL : RawRecord.Form.BARE, slot);
    }
  }

  /** The position of a name in {@link #names}, in any letter case, or -1 if it is not wanted. */
  final int slotOf(String name) {
    Integer slot = slots.get(name);
    if (slot != null) {
      return slot;
    }
    if (!declared.isEmpty() && !declared.contains(name)) {
      if (unwanted.size() < SUGGESTED_NAMES) {
        unwanted.add(name);
      }
      return -1;
    }
    if (names.size() == RawRecord.MAX_FIELDS) {
      throw RawRecord.tooWide(row.line());
    }
    slots.put(name, names.size());
    names.add(name);
    return names.size() - 1;
  }
}
