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
  private static final long GUESSED_LINE = Integer.MAX_VALUE;

  /** A guessed start inside quotes could read the rest of the file as one field. */
  private static final int GUESSED_ROW_BYTES = 1 << 20;

  private final TextFile file;
  private final FileProfiler.Settings settings;
  private final Executor executor;
  private @Nullable Boolean encodingIsCertain;

  private ParallelFileProfiler(TextFile file, FileProfiler.Settings settings, Executor executor) {
    this.file = file;
    this.settings = settings;
    this.executor = executor;
  }

  /** Without a known encoding, tries UTF-8, then Windows-1252 if the file has no valid UTF-8. */
  static FileProfiler of(TextFile file, FileProfiler.Settings settings, Executor executor) {
    try {
      ParallelFileProfiler profiler = new ParallelFileProfiler(file, settings, executor);
      FileProfiler profile = profiler.attempt(false);
      return profile == null ? requireNonNull(profiler.attempt(true)) : profile;
    } catch (BadRowException e) {
      throw new TidemarkException(e.problemIn(file));
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  /** Returns null if the file turns out not to be UTF-8. */
  private @Nullable FileProfiler attempt(boolean assumes) throws IOException {
    Deque<CompletableFuture<Optional<FileProfiler>>> guesses = new ArrayDeque<>();
    try (BufferedInputStream in = new BufferedInputStream(file.open(0), file.bufferBytes())) {
      Optional<Charset> stated =
          assumes
              ? Optional.of(Charset.forName(TextDecoding.FALLBACK))
              : TextDecoding.detect(file, in);
      encodingIsCertain = stated.isPresent() ? Boolean.TRUE : null;
      TextDialect dialect = TextDialect.sniff(file, in, stated.orElse(UTF_8), assumes);
      long ranges = canReadInParallel(dialect) ? file.stored().size() / settings.pieceBytes() : 1;
      for (long i = 1; i < ranges; i++) {
        long from = end(i - 1, ranges);
        long to = end(i, ranges);
        guesses.add(CompletableFuture.supplyAsync(() -> guess(dialect, from, to), executor));
      }
      FileProfiler profile = read(dialect, in, new TextFileRange(0, end(0, ranges), 1));
      for (long i = 1; i < ranges; i++) {
        extend(profile, end(i, ranges), guesses.remove().join());
      }
      return profile;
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
  private boolean canReadInParallel(TextDialect dialect) {
    return FileProfiler.canCut(file, settings, dialect)
        && file.options().find(TextOptions.SKIP_FOOTER).orElse(0) == 0;
  }

  private long end(long range, long ranges) {
    return range + 1 == ranges ? TextFileRange.WHOLE.end() : (range + 1) * settings.pieceBytes();
  }

  private void extend(FileProfiler profile, long end, Optional<FileProfiler> guess)
      throws IOException {
    TextFileRange rest = profile.rest();
    if (rest.start() >= Math.min(end, file.stored().size())) {
      return;
    }
    if (guess.isPresent() && guess.get().start() == rest.start()) {
      profile.append(guess.get(), rest.line() - GUESSED_LINE);
      return;
    }
    try (InputStream in = file.open(rest.start())) {
      profile.append(
          read(profile.dialect(), in, new TextFileRange(rest.start(), end, rest.line())), 0);
    }
  }

  private FileProfiler read(TextDialect dialect, InputStream in, TextFileRange piece)
      throws IOException {
    FileProfiler profile = new FileProfiler(file, settings, dialect, in, piece);
    while (true) {
      try {
        profile.readToEnd();
        return profile;
      } catch (BadRowException e) {
        if (!e.canBeRejected()
            || !TextOptions.rejects(file.options())
            || (e.isUndecodable() && !isSureOfEncoding())) {
          throw e;
        }
      }
    }
  }

  /** Returns empty on any error. The range is then read again, with correct line numbers. */
  private Optional<FileProfiler> guess(TextDialect dialect, long from, long to) {
    try (InputStream in = new BufferedInputStream(file.open(from - 1))) {
      long start = from;
      for (int read = in.read(); read != '\n'; read = in.read()) {
        if (read < 0 || ++start >= to) {
          return Optional.empty();
        }
      }
      FileProfiler profile =
          new FileProfiler(file, settings, dialect, in, new TextFileRange(start, to, GUESSED_LINE));
      profile.limitRowsTo(GUESSED_ROW_BYTES);
      profile.readToEnd();
      return Optional.of(profile);
    } catch (IOException | BadRowException | TidemarkException e) {
      return Optional.empty();
    }
  }

  private boolean isSureOfEncoding() throws IOException {
    if (encodingIsCertain == null) {
      encodingIsCertain = TextDecoding.holdsUtf8(file);
    }
    return encodingIsCertain;
  }
}
