package dev.tidemark.connectors.text;

import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Place;
import dev.tidemark.core.problem.Problem;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** A record that cannot be read. Whoever knows the file turns this into a problem, or saves it. */
final class BadRow extends RuntimeException {
  private static final long serialVersionUID = 1;

  private enum Damage {
    ROW,
    /** Of the row, unless the whole file is in another encoding. */
    BYTES,
    /** There is no telling where the next row starts, or what it means. */
    FILE
  }

  private final Damage damage;
  private final long line;
  private final @Nullable String column;
  private final Problem problem;

  private BadRow(Damage damage, long line, @Nullable String column, Problem problem) {
    super(problem.what(), null, false, false);
    this.damage = damage;
    this.line = line;
    this.column = column;
    this.problem = problem;
  }

  static BadRow of(long line, @Nullable String column, String what, String fix) {
    return of(line, column, new Problem(Code.BAD_ROW, what, null, fix));
  }

  static BadRow of(long line, @Nullable String column, Problem problem) {
    return new BadRow(Damage.ROW, line, column, problem);
  }

  /** One that the reader cannot get past. */
  static BadRow ofFile(long line, String what, String fix) {
    return new BadRow(Damage.FILE, line, null, new Problem(Code.BAD_ROW, what, null, fix));
  }

  static BadRow undecodable(long line, @Nullable String column, Charset charset) {
    return new BadRow(
        Damage.BYTES,
        line,
        column,
        new Problem(
            Code.BAD_ROW,
            subject(column) + " holds bytes that are not " + charset.name() + " text",
            null,
            "correct the line, or set 'encoding', as in windows-1252"));
  }

  /** What a message is about. */
  static String subject(@Nullable String column) {
    return column == null ? "the line" : "column " + Problem.show(column);
  }

  /** The same, as one that the reader cannot get past. */
  BadRow endingFile() {
    return new BadRow(Damage.FILE, line, column, problem);
  }

  boolean canBeSetAside() {
    return damage != Damage.FILE;
  }

  boolean isUndecodable() {
    return damage == Damage.BYTES;
  }

  long line() {
    return line;
  }

  @Nullable String column() {
    return column;
  }

  Problem in(TextFile file) {
    return problem.at(new Place(file.name(), line));
  }
}
