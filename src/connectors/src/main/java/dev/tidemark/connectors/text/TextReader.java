package dev.tidemark.connectors.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.batch.BatchReader;
import dev.tidemark.core.batch.Times;
import dev.tidemark.core.batch.ValueException;
import dev.tidemark.core.batch.ValueParser;
import dev.tidemark.core.batch.ValueText;
import dev.tidemark.core.batch.Vector;
import dev.tidemark.core.problem.Place;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.type.Kind;
import dev.tidemark.core.type.Schema;
import java.io.IOException;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows of one text file, typed. A value that does not fit fails with its line. */
public final class TextReader implements BatchReader {
  private final TextFile file;
  private final Records records;
  private final Batch batch;
  private final Map<String, Integer> positions = new HashMap<>();
  private final Map<Integer, DateTimeFormatter> patterns = new HashMap<>();
  private boolean ended;

  /** {@code spelling} and {@code piece} are from the file's {@link TextSurvey.Entry}. */
  public TextReader(TextFile file, String spelling, Piece piece, Schema schema) {
    this(file, schema, patterns(spelling));
  }

  private static Map<String, String> patterns(String spelling) {
    try {
      return new ObjectMapper().readerForMapOf(String.class).readValue(spelling);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(spelling, e);
    }
  }

  /** {@code patterns} are those of the files' {@link TextLayout}. */
  public TextReader(TextFile file, Schema schema, Map<String, String> patterns) {
    this.file = file;
    batch = new Batch(schema);
    patterns.forEach(
        (name, pattern) ->
            schema
                .find(name)
                .filter(column -> column.kind() == Kind.DATE || column.kind().isTimestamp())
                .ifPresent(
                    column ->
                        this.patterns.put(
                            schema.indexOf(column.name()), Times.format(pattern).orElseThrow())));
    try {
      records = file.records();
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  @Override
  public @Nullable Batch next() {
    batch.clear();
    try {
      while (!ended && !batch.isFull()) {
        List<Records.Field> fields = records.next();
        if (fields == null) {
          ended = true;
        } else {
          addRow(fields);
        }
      }
    } catch (IOException e) {
      throw file.unreadable(e);
    }
    return batch.rows() == 0 ? null : batch;
  }

  private void addRow(List<Records.Field> fields) {
    Schema schema = batch.schema();
    int row = batch.rows();
    for (Records.Field field : fields) {
      int column =
          positions.computeIfAbsent(
              field.name(),
              name -> schema.find(name).map(found -> schema.indexOf(found.name())).orElse(-1));
      if (column >= 0 && batch.vector(column).size() > row) {
        throw file.bad(
            records.line(),
            "two keys differ only in letter case, and both would be the column "
                + Problem.show(schema.get(column).name()),
            "rename one");
      }
      if (column >= 0) {
        add(column, field);
      }
    }
    for (int column = 0; column < schema.size(); column++) {
      if (batch.vector(column).size() == row) {
        batch.vector(column).addNull();
      }
    }
  }

  private void add(int column, Records.Field field) {
    Vector vector = batch.vector(column);
    Kind kind = vector.type().kind();
    String text = field.text();
    try {
      if (text == null
          || (field.form() == Records.Form.BARE
              && kind != Kind.TEXT
              && kind != Kind.BINARY
              && text.isBlank())) {
        vector.addNull();
      } else if (kind == Kind.JSON && field.form() == Records.Form.STRING) {
        vector.addString(ValueText.jsonString(text));
      } else {
        DateTimeFormatter pattern = patterns.get(column);
        ValueParser.add(
            vector,
            pattern == null
                ? text
                : Times.parse(text.strip(), pattern)
                    .map(moment -> moment.local() + Objects.toString(moment.offset(), ""))
                    .orElse(text));
      }
    } catch (ValueException e) {
      String fix =
          "correct the value, or give the column another type under 'columns'"
              + (kind == Kind.DATE
                  ? ", or set 'date_format'"
                  : kind.isTimestamp() ? ", or set 'timestamp_format'" : "");
      throw new TidemarkException(
          e.in(batch.schema().get(column).name(), fix)
              .problem()
              .at(new Place(file.name(), records.line())));
    }
  }

  @Override
  public void close() {
    try {
      records.close();
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }
}
