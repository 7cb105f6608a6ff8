package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.spi.problem.TidemarkException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Profiles a whole text file, on several threads if the file is large.
 *
 * <p>A line end may be inside quotes, so only the earlier records show where a record starts. Each
 * thread therefore guesses that a record starts on the first line of its range. Its result is used
 * only if the previous range ends exactly there. Otherwise the range is read again.
 */
final class ParallelFileProfiler {
  /** The temporary line number of a guessed start. It is higher than that of any header. */
  private static final long SOME_LINE = Integer.MAX_VALUE;

  /** A guessed start inside quotes could read the rest of the file as one field. */
  private static final int GUESSED_ROW_BYTES = 1 << 20;

  private final TextFile file;
  private final FileProfiler.Terms terms;
  private final Executor helpers;
  private @Nullable Boolean isSure;

  private ParallelFileProfiler(TextFile file, FileProfiler.Terms terms, Executor helpers) {
    this.file = file;
    this.terms = terms;
    this.helpers = helpers;
  }

  /** Without a known encoding, tries UTF-8, then Windows-1252 if the file has no valid UTF-8. */
  static FileProfiler of(TextFile file, FileProfiler.Terms terms, Executor helpers) {
    try {
      ParallelFileProfiler walk = new ParallelFileProfiler(file, terms, helpers);
      FileProfiler pass = walk.attempt(false);
      return pass == null ? requireNonNull(walk.attempt(true)) : pass;
    } catch (BadRowException e) {
      throw new TidemarkException(e.in(file));
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  /** Returns null if the file turns out not to be UTF-8. */
  private @Nullable FileProfiler attempt(boolean assumes) throws IOException {
    Deque<CompletableFuture<Optional<FileProfiler>>> guesses = new ArrayDeque<>();
    try (BufferedInputStream in = new BufferedInputStream(file.open(0), file.bufferBytes())) {
      Optional<Charset> stated =
          assumes ? Optional.of(Charset.forName(Encodings.ASSUMED)) : Encodings.stated(file, in);
      isSure = stated.isPresent() ? Boolean.TRUE : null;
      TextDialect spelling = TextDialect.sniff(file, in, stated.orElse(UTF_8), assumes);
      long stretches = hasStretches(spelling) ? file.stored().size() / terms.pieceBytes() : 1;
      for (long i = 1; i < stretches; i++) {
        long from = end(i - 1, stretches);
        long to = end(i, stretches);
        guesses.add(CompletableFuture.supplyAsync(() -> guess(spelling, from, to), helpers));
      }
      FileProfiler pass = read(spelling, in, new TextFileRange(0, end(0, stretches), 1));
      for (long i = 1; i < stretches; i++) {
        extend(pass, end(i, stretches), guesses.remove().join());
      }
      return pass;
    } catch (BadRowException e) {
      if (e.isUndecodable() && !isSureOfEncoding()) {
        return null;
      }
      throw e;
    } finally {
      guesses.forEach(guess -> guess.cancel(false));
    }
  }

  /** A footer is counted from the end of the file, so it could begin in any range. */
  private boolean hasStretches(TextDialect spelling) {
    return FileProfiler.canCut(file, terms, spelling)
        && file.options().find(TextOptions.SKIP_FOOTER).orElse(0) == 0;
  }

  private long end(long stretch, long stretches) {
    return stretch + 1 == stretches
        ? TextFileRange.WHOLE.end()
        : (stretch + 1) * terms.pieceBytes();
  }

  private void extend(FileProfiler pass, long end, Optional<FileProfiler> guess)
      throws IOException {
    TextFileRange rest = pass.rest();
    if (rest.start() >= Math.min(end, file.stored().size())) {
      return;
    }
    if (guess.isPresent() && guess.get().start() == rest.start()) {
      pass.append(guess.get(), rest.line() - SOME_LINE);
      return;
    }
    try (InputStream in = file.open(rest.start())) {
      pass.append(read(pass.spelling(), in, new TextFileRange(rest.start(), end, rest.line())), 0);
    }
  }

  private FileProfiler read(TextDialect spelling, InputStream in, TextFileRange piece)
      throws IOException {
    FileProfiler pass = new FileProfiler(file, terms, spelling, in, piece);
    while (true) {
      try {
        pass.readOn();
        return pass;
      } catch (BadRowException e) {
        if (!e.canBeSetAside()
            || !TextOptions.rejects(file.options())
            || (e.isUndecodable() && !isSureOfEncoding())) {
          throw e;
        }
      }
    }
  }

  /** Returns empty on any error. The range is then read again, with correct line numbers. */
  private Optional<FileProfiler> guess(TextDialect spelling, long from, long to) {
    try (InputStream in = new BufferedInputStream(file.open(from - 1))) {
      long start = from;
      for (int read = in.read(); read != '\n'; read = in.read()) {
        if (read < 0 || ++start >= to) {
          return Optional.empty();
        }
      }
      FileProfiler pass =
          new FileProfiler(file, terms, spelling, in, new TextFileRange(start, to, SOME_LINE));
      pass.limitRowsTo(GUESSED_ROW_BYTES);
      pass.readOn();
      return Optional.of(pass);
    } catch (IOException | BadRowException | TidemarkException e) {
      return Optional.empty();
    }
  }

  private boolean isSureOfEncoding() throws IOException {
    if (isSure == null) {
      isSure = Encodings.holdsUtf8(file);
    }
    return isSure;
  }
}
