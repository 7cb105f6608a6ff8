package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tidemark.io.BatchEncoder;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.batch.Vector;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeKind;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Writes CSV or JSON in UTF-8, so that reading it back gives the same values. */
public final class TextEncoder implements BatchEncoder {
  private final Schema schema;
  private final boolean json;
  private final boolean array;
  private final String delimiter;
  private final String quote;
  private final String nullText;
  private final boolean escapesFormulas;
  private final List<String> keys;
  private final OutputStream bytes;
  private final Writer out;
  private boolean first = true;

  /** {@code format} is csv, tsv or json. */
  public TextEncoder(Schema schema, String format, Options options, boolean gzip, OutputStream file)
      throws IOException {
    this.schema = schema;
    json = format.equals("json");
    array = options.find(TextOptions.LAYOUT).orElse("").equals("array");
    delimiter =
        options.find(TextOptions.DELIMITER).orElse(format.equals("tsv") ? '\t' : ',').toString();
    quote = options.get(TextOptions.QUOTE).toString();
    nullText = options.get(TextOptions.NULL_STRING);
    escapesFormulas = options.get(TextOptions.ESCAPE_FORMULAS);
    keys = schema.names().stream().map(name -> ValueFormatter.jsonString(name) + ":").toList();
    bytes = gzip ? new GZIPOutputStream(file, 1 << 16) : file;
    out = new BufferedWriter(new OutputStreamWriter(bytes, UTF_8), 1 << 16);
    if (array) {
      out.write('[');
    } else if (!json && options.get(TextOptions.HEADER)) {
      out.write(
          schema.names().stream()
              .map(name -> field(name, true))
              .collect(joining(delimiter, "", "\n")));
    }
  }

  @Override
  public void write(Batch batch) throws IOException {
    for (int row = 0; row < batch.rows(); row++) {
      out.write(array ? (first ? "\n{" : ",\n{") : json ? "{" : "");
      first = false;
      for (int i = 0; i < schema.size(); i++) {
        Vector vector = batch.vector(i);
        out.write(i == 0 ? "" : json ? "," : delimiter);
        if (json) {
          out.write(keys.get(i));
          out.write(ValueFormatter.json(vector, row));
        } else {
          out.write(
              vector.isNull(row)
                  ? nullText
                  : field(ValueFormatter.of(vector, row), vector.type().kind() == TypeKind.TEXT));
        }
      }
      out.write(array ? "}" : json ? "}\n" : "\n");
    }
  }

  /** Quotes a value that would otherwise be misread, such as text that looks like NULL. */
  private String field(String value, boolean isText) {
    String text =
        escapesFormulas && isText && !value.isEmpty() && "=+-@\t\r".indexOf(value.charAt(0)) >= 0
            ? "'" + value
            : value;
    boolean plain =
        !text.isBlank()
            && !text.equals(nullText)
            && !text.contains(delimiter)
            && text.charAt(0) != '\uFEFF'
            // With only one column, a reader would take any such character for the delimiter.
            && (schema.size() > 1
                || text.chars().allMatch(c -> CsvSniffer.DELIMITERS.indexOf(c) < 0))
            && !text.contains(quote)
            && text.indexOf('\n') < 0
            && text.indexOf('\r') < 0;
    return plain ? text : quote + text.replace(quote, quote + quote) + quote;
  }

  @Override
  public void finish() throws IOException {
    out.write(array ? "\n]\n" : "");
    out.flush();
    if (bytes instanceof GZIPOutputStream gzip) {
      gzip.finish();
    }
  }
}
