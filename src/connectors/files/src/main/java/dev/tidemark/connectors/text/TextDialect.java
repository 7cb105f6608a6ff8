package dev.tidemark.connectors.text;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Describes how a text file is written. Splits store this record as JSON.
 *
 * @param assumed whether the encoding is a guess, which causes a warning
 * @param shape the layout of a CSV file, or null for JSON
 * @param lined whether a JSON file has one object per line
 * @param commas the columns whose numbers have a decimal comma
 * @param monthFirst the columns whose dates have the month before the day
 * @param checked if bad rows are saved, the types of the columns that can make a row bad. These are
 *     always checked, so that the same rows are rejected whichever columns a query reads.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record TextDialect(
    String encoding,
    boolean assumed,
    @Nullable CsvLayout shape,
    boolean lined,
    List<String> commas,
    List<String> monthFirst,
    Map<String, String> checked) {
  static final ObjectMapper JSON = new ObjectMapper();

  static TextDialect parse(String text) {
    try {
      return JSON.readValue(text, TextDialect.class);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(text, e);
    }
  }

  /** Detects the dialect from the start of a file, and then rewinds the stream. */
  static TextDialect sniff(TextFile file, BufferedInputStream in, Charset charset, boolean assumed)
      throws IOException {
    in.mark(Integer.MAX_VALUE);
    boolean lined = file.isJson() && JsonRecordReader.isLined(file, in, charset);
    CsvSample sample = file.isJson() ? null : new CsvSniffer(file, in, charset).sample();
    CsvLayout layout =
        sample == null ? null : new CsvHeaderDetector(file, sample, charset).detect();
    in.reset();
    in.mark(0);
    return new TextDialect(charset.name(), assumed, layout, lined, List.of(), List.of(), Map.of());
  }

  TextDialect with(
      List<String> newCommas, List<String> newMonthFirst, Map<String, String> newChecked) {
    return new TextDialect(encoding, assumed, shape, lined, newCommas, newMonthFirst, newChecked);
  }

  String toJson() {
    return JSON.valueToTree(this).toString();
  }
}
