package dev.tidemark.connectors.files;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThanOrEqualTo;

import dev.tidemark.connectors.text.TextFileRange;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FileSplitterTest {
  private static final int PIECE = 100_000;

  private static List<TextFileRange> pieces(long size) {
    long count = Math.max(1, size / PIECE);
    return LongStream.range(0, count)
        .mapToObj(
            i -> new TextFileRange(i * PIECE, i == count - 1 ? Long.MAX_VALUE : (i + 1) * PIECE, 1))
        .toList();
  }

  @Test
  void sharesCoverEveryByteOnceAndInOrder() {
    Random random = new Random(27);
    for (int round = 0; round < 2000; round++) {
      long[] sizes =
          random
              .ints(random.nextInt(12), 0, 25)
              .mapToLong(bits -> random.nextInt(1 << bits))
              .toArray();
      int most = 1 + random.nextInt(40);
      List<FileSplitter.Share> shares =
          FileSplitter.of(sizes, file -> pieces(sizes[file]), 1 + random.nextInt(8), most);
      assertThat(shares.size(), lessThanOrEqualTo(most));
      int file = 0;
      long offset = 0;
      for (FileSplitter.Share share : shares) {
        assertThat(List.of(share.first(), share.piece().start()), is(List.of(file, offset)));
        assertThat(share.piece().equals(TextFileRange.WHOLE) || share.end() == file + 1, is(true));
        boolean ends = share.piece().end() == Long.MAX_VALUE;
        file = ends ? share.end() : file;
        offset = ends ? 0 : share.piece().end();
      }
      assertThat(List.of(file, offset), is(List.of(sizes.length, 0L)));
    }
  }
}
