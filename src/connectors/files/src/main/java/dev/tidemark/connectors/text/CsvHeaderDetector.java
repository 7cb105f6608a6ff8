package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.connectors.text.CsvSample.Line;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.type.ColumnDeclaration;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the header line of a CSV file. It may be missing, or have title lines above it. */
final class CsvHeaderDetector {
  private final TextFile file;
  private final CsvSample sample;
  private final Charset charset;
  private final List<Line> lines;
  private final List<String> declared;
  private final boolean positionKnown;
  private final NumberParser numberParser = new NumberParser();
  private final TimestampParser dateParser = new TimestampParser(List.of());

  CsvHeaderDetector(TextFile file, CsvSample sample, Charset charset) {
    this.file = file;
    this.sample = sample;
    this.charset = charset;
    lines = sample.lines();
    declared =
        file.read().columns().stream()
            .map(ColumnDeclaration::name)
            .filter(name -> file.constants().keySet().stream().noneMatch(name::equalsIgnoreCase))
            .toList();
    positionKnown = file.isFromTidemark() || file.options().has(TextOptions.SKIP_ROWS);
  }

  CsvLayout detect() {
    Optional<Boolean> hasHeader = file.options().find(TextOptions.HEADER);
    if (lines.isEmpty()) {
      List<String> columns = hasHeader.orElse(true) ? List.of() : declared;
      return new CsvLayout(
          sample.delimiter(), false, columns, 0, sample.start(), columns.size(), 0);
    }
    int position = positionKnown || !hasHeader.orElse(true) ? 0 : findHeader();
    Line header = lines.get(position);
    if (!hasHeader.orElseGet(() -> isHeader(header))) {
      return withoutHeader(header);
    }
    if (header.undecodable()) {
      throw BadRowException.undecodable(header.number(), null, charset);
    }
    if (header.error() != null) {
      throw header.error();
    }
    List<Line> rows = lines.subList(position + 1, lines.size());
    List<String> columns = names(header, rows);
    int fields = fields(header, columns.size(), rows);
    long number = header.number();
    long titles = number - sample.start();
    return new CsvLayout(
        sample.delimiter(), sample.spaced(), columns, number, header.next(), fields, titles);
  }

  /** Finds the first line with all declared names, if the lines above it have fewer cells. */
  private int findHeader() {
    int fullestAbove = 0;
    for (int i = 0; i < lines.size() && !declared.isEmpty(); i++) {
      if (namesAll(lines.get(i))) {
        return fullestAbove < Math.max(2, lines.get(i).filled()) ? i : guessHeader();
      }
      fullestAbove = Math.max(fullestAbove, lines.get(i).filled());
    }
    return guessHeader();
  }

  private boolean namesAll(Line line) {
    Set<String> cells = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    cells.addAll(line.cells());
    return !declared.isEmpty() && cells.containsAll(declared);
  }

  /**
   * Returns the line below the titles, if it looks like a header: it has an empty line above it, or
   * it has only words with numbers or dates below them. Otherwise returns the first line.
   */
  private int guessHeader() {
    int width = sample.width();
    Stream<Line> complete = lines.stream().filter(line -> line.cells().size() == width);
    int used = complete.mapToInt(Line::usedWidth).max().orElse(1);
    int position = 0;
    while (used > 1 && position < lines.size() - 1 && isTitle(position, width, used)) {
      position++;
    }
    if (position == 0) {
      return 0;
    }
    Line header = lines.get(position);
    List<Line> rows = lines.subList(position + 1, lines.size());
    boolean shown =
        followsBlank(position) || rows.stream().anyMatch(row -> dataCell(row).isPresent());
    return shown && dataCell(header).isEmpty() && unnamedColumn(header, rows).isEmpty()
        ? position
        : 0;
  }

  private boolean isTitle(int position, int width, int used) {
    Line line = lines.get(position);
    boolean isIndexed = line.cell(0).isEmpty() && line.filled() == used - 1;
    return (2 * line.filled() <= used && !isIndexed)
        || (line.cells().size() != width
            && line.usedWidth() != used
            && (followsBlank(position + 1) || line.cell(0).startsWith("#")));
  }

  private boolean followsBlank(int position) {
    return lines.get(position).number() > lines.get(position - 1).next();
  }

  /** Finds a column with values but no name, except the first: data frames put an index there. */
  private static OptionalInt unnamedColumn(Line header, List<Line> rows) {
    return IntStream.range(1, header.cells().size())
        .filter(i -> header.cell(i).isEmpty() && hasValues(i, header, rows))
        .findFirst();
  }

  private static boolean hasValues(int column, Line header, List<Line> rows) {
    return rows.stream()
        .anyMatch(
            row -> row.cells().size() == header.cells().size() && !row.cell(column).isEmpty());
  }

  /** Returns the first cell that is a number or a date. */
  private Optional<String> dataCell(Line line) {
    return line.cells().stream().filter(this::isNumberOrDate).findFirst();
  }

  private boolean isNumberOrDate(String cell) {
    byte[] bytes = cell.getBytes(UTF_8);
    return numberParser.isNumber(bytes) || dateParser.scan(bytes, 0, bytes.length);
  }

  private boolean isHeader(Line line) {
    Optional<String> value = dataCell(line);
    if (value.isEmpty()
        || declared.stream()
            .anyMatch(name -> line.cells().stream().anyMatch(name::equalsIgnoreCase))) {
      return true;
    }
    if (declared.size() == line.cells().size()) {
      return false;
    }
    throw BadRowException.ofFile(
        line.number(),
        "the first line could be a header, data or a title, since it holds "
            + Problem.quote(value.get()),
        "set 'header: true', 'header: false' or 'skip_rows'");
  }

  private CsvLayout withoutHeader(Line first) {
    int fields = first.cells().size();
    if (fields == 0) {
      throw Objects.requireNonNull(first.error());
    }
    if (!declared.isEmpty()
        && (declared.size() > fields
            || declared.size() < Math.max(first.usedWidth(), fields - 1))) {
      String what = "the file has " + fields + " columns and no header, but 'columns' names ";
      throw BadRowException.ofFile(
          first.number(), what + declared.size(), "list every column, in the file's order");
    }
    List<String> columns =
        declared.isEmpty()
            ? IntStream.range(0, fields).mapToObj(CsvLayout::unnamed).toList()
            : declared;
    return new CsvLayout(
        sample.delimiter(), sample.spaced(), columns, 0, sample.start(), fields, 0);
  }

  private List<String> names(Line header, List<Line> rows) {
    OptionalInt gap =
        positionKnown || namesAll(header) ? OptionalInt.empty() : unnamedColumn(header, rows);
    if (gap.isPresent()) {
      throw BadRowException.ofFile(
          header.number(),
          "the first line could be a title, since it has no name for column "
              + (gap.getAsInt() + 1),
          "set 'skip_rows' to the number of lines above the header, or to 0 if this is the header");
    }
    int count = header.cells().size();
    while (count > header.usedWidth() && !hasValues(count - 1, header, rows)) {
      count--;
    }
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<String> names = new ArrayList<>();
    for (String written : header.cells().subList(0, count)) {
      String name = written.isEmpty() ? CsvLayout.unnamed(names.size()) : written;
      boolean twice =
          !seen.add(name) && (declared.isEmpty() || file.read().declaration(name).isPresent());
      if (twice || name.indexOf('\0') >= 0) {
        String fault = twice ? " twice" : ", which holds U+0000";
        String fix =
            twice
                ? "rename the column, or set 'header: false' if this line is data"
                : "set 'encoding'";
        throw BadRowException.ofFile(
            header.number(), "the header has the name " + Problem.quote(name) + fault, fix);
      }
      names.add(name);
    }
    return names;
  }

  /**
   * Returns how many fields a row must have. Rows may end with a delimiter when the header does
   * not, or the reverse. But a single row with an extra field more likely has a stray delimiter.
   */
  private static int fields(Line header, int columns, List<Line> rows) {
    int own = header.cells().size();
    if (rows.isEmpty() || rows.stream().anyMatch(row -> row.cells().size() == own)) {
      return own;
    }
    int fields = rows.get(0).cells().size();
    List<Line> alike = rows.stream().filter(row -> row.cells().size() == fields).toList();
    boolean trails =
        fields >= columns
            && fields <= own + (alike.size() > 1 ? 1 : 0)
            && alike.stream().allMatch(row -> row.usedWidth() <= columns);
    return trails ? fields : own;
  }
}
