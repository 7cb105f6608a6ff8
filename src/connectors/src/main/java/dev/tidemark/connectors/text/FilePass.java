package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.Suggestion;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.type.DataType;
import dev.tidemark.core.type.Declaration;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass over one file: how it is written, what its columns hold, and where it can be cut. */
final class FilePass {
  /** What the columns of a set of files are read with. */
  record Terms(Map<String, DataType> types, long pieceBytes) {}

  private final TextFile file;
  private final Terms terms;
  private final Spelling spelling;
  private final Records records;
  private final Numeral numeral = new Numeral();
  private final Stamp stamp;
  private final List<FileColumn> columns = new ArrayList<>();
  private final List<Piece> pieces = new ArrayList<>();
  private Piece open = Piece.WHOLE;
  private long count;

  private FilePass(TextFile file, Terms terms, Spelling spelling, InputStream in)
      throws IOException {
    this.file = file;
    this.terms = terms;
    this.spelling = spelling;
    stamp = new Stamp(TextOptions.patterns(file.options()));
    records = Records.of(file, in, spelling, Piece.WHOLE);
  }

  /** A file that does not say its encoding is UTF-8, unless nothing in it beyond ASCII is. */
  static FilePass of(TextFile file, Terms terms) {
    try {
      FilePass pass = attempt(file, terms, false);
      return pass == null ? Objects.requireNonNull(attempt(file, terms, true)) : pass;
    } catch (BadRow e) {
      throw new TidemarkException(e.in(file));
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  /** Null if the file turns out not to be UTF-8. */
  private static @Nullable FilePass attempt(TextFile file, Terms terms, boolean assumes)
      throws IOException {
    try (BufferedInputStream in = new BufferedInputStream(file.open(0), file.bufferBytes())) {
      Optional<Charset> stated =
          assumes ? Optional.of(Charset.forName(Encodings.ASSUMED)) : Encodings.stated(file, in);
      boolean sure = stated.isPresent();
      FilePass pass = null;
      while (true) {
        try {
          if (pass == null) {
            pass =
                new FilePass(
                    file, terms, Spelling.sniff(file, in, stated.orElse(UTF_8), assumes), in);
          }
          pass.readOn();
          return pass;
        } catch (BadRow e) {
          if (e.isUndecodable() && !sure && !Encodings.holdsUtf8(file)) {
            return null;
          }
          sure |= e.isUndecodable();
          if (pass == null || !e.canBeSetAside() || !TextOptions.rejects(file.options())) {
            throw e;
          }
        }
      }
    }
  }

  private void readOn() throws IOException {
    meetColumns();
    requireDeclared();
    boolean cuts =
        !file.isZipped()
            && file.stored().size() > terms.pieceBytes()
            && Encodings.isBytewise(Charset.forName(spelling.encoding()));
    for (Row row = records.next(); row != null; row = records.next()) {
      meetColumns();
      for (int i = 0; i < row.size(); i++) {
        if (row.slot(i) >= 0) {
          columns.get(row.slot(i)).add(row, i);
        }
      }
      count++;
      Piece rest = cuts ? records.rest().orElse(open) : open;
      if (rest.start() - open.start() >= terms.pieceBytes()
          && rest.start() < file.stored().size()) {
        pieces.add(new Piece(open.start(), rest.start(), open.line()));
        open = rest;
      }
    }
    if (!columns.isEmpty()) {
      file.constants().keySet().forEach(records::slotOf);
    }
    meetColumns();
  }

  private void meetColumns() {
    while (columns.size() < records.names().size()) {
      String name = records.names().get(columns.size());
      DataType type = terms.types().get(name);
      columns.add(
          new FileColumn(
              name,
              type == null || ColumnProfile.isNumber(type)
                  ? new NumberReadings(file, spelling, numeral, type != null)
                  : null,
              type == null || ColumnProfile.isMoment(type)
                  ? new DateReadings(file, stamp, type != null)
                  : null));
    }
  }

  private void requireDeclared() {
    CsvShape shape = spelling.shape();
    if (shape == null || shape.columns().isEmpty() || count > 0) {
      return;
    }
    Set<String> present = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    present.addAll(shape.columns());
    present.addAll(file.constants().keySet());
    for (Declaration declaration : file.read().columns()) {
      if (!present.contains(declaration.name())) {
        throw new TidemarkException(
            Code.MISSING_COLUMN,
            file.name() + " has no column " + Problem.show(declaration.name()),
            declaration.place(),
            Suggestion.among(declaration.name(), shape.columns()));
      }
    }
  }

  TextFile file() {
    return file;
  }

  Spelling spelling() {
    return spelling;
  }

  List<FileColumn> columns() {
    return columns;
  }

  /** Some of the columns that {@code columns:} leaves out. */
  Set<String> unwanted() {
    return records.unwanted();
  }

  long count() {
    return count;
  }

  List<Piece> pieces() {
    return Stream.concat(pieces.stream(), Stream.of(open)).toList();
  }
}
