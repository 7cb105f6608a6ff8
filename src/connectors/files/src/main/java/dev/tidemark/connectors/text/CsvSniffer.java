package dev.tidemark.connectors.text;

import static java.util.stream.Collectors.joining;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the delimiter of a CSV file from its first lines. */
final class CsvSniffer {
  static final String DELIMITERS = ",;\t|";

  /** Matches a first line such as {@code sep=;}, which tells spreadsheets the delimiter. */
  private static final Pattern HINT = Pattern.compile("(?i)\"?sep=(.)\"?\\1*");

  private final TextFile file;
  private final BufferedInputStream in;
  private final Charset charset;

  /** The stream must be marked at its start. */
  CsvSniffer(TextFile file, BufferedInputStream in, Charset charset) {
    this.file = file;
    this.in = in;
    this.charset = charset;
  }

  CsvSample sample() throws IOException {
    RawRecord first = new RawRecord();
    Matcher hint =
        HINT.matcher(lexer().readLine(first) && first.length() < 1000 ? first.text(0) : "");
    boolean hinted = hint.matches();
    long start =
        1L + Math.max(file.options().find(TextOptions.SKIP_ROWS).orElse(0), hinted ? 1 : 0);
    String likely = file.format().equals("tsv") ? "\t" : DELIMITERS;
    Optional<String> configured = file.options().find(TextOptions.DELIMITER).map(String::valueOf);
    String candidates = configured.orElse(hinted ? hint.group(1).substring(0, 1) : likely);
    List<CsvSample> samples = new ArrayList<>();
    for (int i = 0; i < candidates.length(); i++) {
      char delimiter = candidates.charAt(i);
      CsvSample sample = CsvSample.of(lexer(), delimiter, false, start);
      samples.add(
          sample.looksSpaced() && !file.isFromTidemark()
              ? CsvSample.of(lexer(), delimiter, true, start)
              : sample);
    }
    return best(samples);
  }

  private CsvLexer lexer() throws IOException {
    in.reset();
    return new CsvLexer(file, in, charset, TextFileRange.WHOLE);
  }

  /** Picks the most consistent sample. In a tie, one delimiter must be far more frequent. */
  private static CsvSample best(List<CsvSample> samples) {
    double most = samples.stream().mapToDouble(CsvSample::consistency).max().orElseThrow();
    if (most == 0) {
      return samples.get(0);
    }
    List<CsvSample> even =
        samples.stream()
            .filter(sample -> sample.consistency() == most)
            .sorted(Comparator.comparingInt(CsvSample::width).reversed())
            .toList();
    if (even.size() > 1 && even.get(0).width() - 1 <= 2 * (even.get(1).width() - 1)) {
      String delimiters = even.stream().map(CsvSniffer::delimiterName).collect(joining(" or by "));
      long line = even.get(0).lines().get(0).number();
      throw BadRowException.ofFile(
          line, "the fields could be separated by " + delimiters, "set 'delimiter'");
    }
    return even.get(0);
  }

  private static String delimiterName(CsvSample sample) {
    return sample.delimiter() == '\t' ? "a tab" : "'" + sample.delimiter() + "'";
  }
}
