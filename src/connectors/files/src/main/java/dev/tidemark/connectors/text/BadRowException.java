package dev.tidemark.connectors.text;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Reports a record that cannot be read. The caller fails the read, or saves the rejected row. */
final class BadRowException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private enum Damage {
    ROW,
    /** The row has invalid bytes, which may mean that the whole file has another encoding. */
    BYTES,
    /** The start or the meaning of the next row is unknown, so reading cannot continue. */
    FILE
  }

  private final Damage damage;
  private final long line;
  private final @Nullable String column;
  private final Problem problem;

  private BadRowException(Damage damage, long line, @Nullable String column, Problem problem) {
    super(problem.what(), null, false, false);
    this.damage = damage;
    this.line = line;
    this.column = column;
    this.problem = problem;
  }

  static BadRowException of(long line, @Nullable String column, String what, String fix) {
    return of(line, column, new Problem(ErrorCode.BAD_ROW, what, fix));
  }

  static BadRowException of(long line, @Nullable String column, Problem problem) {
    return new BadRowException(Damage.ROW, line, column, problem);
  }

  /** Returns an error after which reading cannot continue. */
  static BadRowException ofFile(long line, String what, String fix) {
    return new BadRowException(Damage.FILE, line, null, new Problem(ErrorCode.BAD_ROW, what, fix));
  }

  static BadRowException undecodable(long line, @Nullable String column, Charset charset) {
    String what = subject(column) + " holds bytes that are not " + charset.name() + " text";
    String fix = "correct the line, or set 'encoding', as in windows-1252";
    return new BadRowException(
        Damage.BYTES, line, column, new Problem(ErrorCode.BAD_ROW, what, fix));
  }

  /** Returns the subject of a message: the column if it is known, or else the line. */
  static String subject(@Nullable String column) {
    return column == null ? "the line" : "column " + Problem.quote(column);
  }

  /** Returns a copy of this error after which reading cannot continue. */
  BadRowException asFatal() {
    return new BadRowException(Damage.FILE, line, column, problem);
  }

  boolean canBeRejected() {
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

  Problem problemIn(TextFile file) {
    return problem.at(new FileLine(file.name(), line));
  }
}
