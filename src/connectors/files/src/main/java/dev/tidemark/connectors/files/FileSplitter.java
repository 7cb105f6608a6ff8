package dev.tidemark.connectors.files;

import dev.tidemark.connectors.text.TextFileRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/** Divides files among workers by their size, and keeps their order. */
final class FileSplitter {
  /** Opening a file costs about as much time as reading this many bytes. */
  private static final long OPENING_BYTES = 8 << 10;

  /** Each worker gets the same number of shares, so uneven shares must be small to balance. */
  private static final int SHARES_PER_WORKER = 4;

  /**
   * The files from {@code first} up to, not including, {@code end}.
   *
   * @param piece the range to read; if it is not the whole file, the share has only one file
   */
  record Share(int first, int end, TextFileRange piece) {}

  private FileSplitter() {}

  /** {@code pieces} returns the pieces of the file at an index of {@code sizes}. */
  static List<Share> of(
      long[] sizes, IntFunction<List<TextFileRange>> pieces, int workers, int most) {
    int count = Math.max(1, Math.min(workers, most));
    List<Share> shares = divide(count, sizes, pieces);
    if (shares.size() > count) {
      shares = divide(count * SHARES_PER_WORKER, sizes, pieces);
    }
    return shares.size() <= most
        ? shares
        : divide(count, sizes, file -> List.of(TextFileRange.WHOLE));
  }

  private static List<Share> divide(
      int count, long[] sizes, IntFunction<List<TextFileRange>> pieces) {
    double each = (double) (Arrays.stream(sizes).sum() + OPENING_BYTES * sizes.length) / count;
    List<Share> shares = new ArrayList<>();
    double before = 0;
    long open = -1;
    for (int file = 0; file < sizes.length; file++) {
      long weight = sizes[file] + OPENING_BYTES;
      List<TextFileRange> own = pieces.apply(file);
      int parts = (int) Math.min(own.size(), Math.round(weight / each));
      long share = Math.min(count - 1, (long) ((before + weight / 2.0) / each));
      if (parts > 1) {
        for (long part = 0; part < parts; part++) {
          TextFileRange first = own.get((int) (part * own.size() / parts));
          TextFileRange last = own.get((int) ((part + 1) * own.size() / parts) - 1);
          shares.add(new Share(file, file + 1, first.through(last)));
        }
      } else {
        int first = share == open ? shares.remove(shares.size() - 1).first() : file;
        shares.add(new Share(first, file + 1, TextFileRange.WHOLE));
      }
      open = parts > 1 ? -1 : share;
      before += weight;
    }
    return shares;
  }
}
