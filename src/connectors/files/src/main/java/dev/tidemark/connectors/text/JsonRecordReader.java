package dev.tidemark.connectors.text;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.tidemark.connectors.text.RawRecord.Form;
import dev.tidemark.spi.batch.JsonText;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.problem.Problem;
import java.io.BufferedInputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Reads the objects of a JSON file, and keeps all digits of numbers. If the file has one object on
 * each line, each line is parsed separately, so that a malformed line does not affect others.
 */
final class JsonRecordReader extends RecordReader {
  private final Charset charset;
  private final long end;
  private final @Nullable CsvLexer lexer;
  private final RawRecord text = new RawRecord();
  private final Map<String, Integer> slots = new HashMap<>();
  private final BitSet filled = new BitSet();
  private @Nullable JsonParser parser;
  private boolean started;
  private long recordsOnLine;
  private @Nullable JsonStreamContext object;
  private @Nullable BadRowException rowError;

  JsonRecordReader(
      TextFile file, InputStream in, Charset charset, boolean lined, TextFileRange piece)
      throws IOException {
    super(file);
    this.charset = charset;
    end = piece.end();
    lexer = lined ? new CsvLexer(file, in, charset, piece) : null;
    parser = lined ? null : JsonText.FACTORY.createParser(characters(in, charset));
  }

  /** Returns whether the file has one object per line. The stream must be marked at its start. */
  static boolean isLined(TextFile file, BufferedInputStream in, Charset charset)
      throws IOException {
    Reader start = characters(in, charset);
    int first = start.read();
    while (Character.isWhitespace(first)) {
      first = start.read();
    }
    String found = first == '[' ? "array" : "ndjson";
    Optional<String> given = file.options().find(TextOptions.LAYOUT);
    if (first >= 0 && !given.orElse(found).equals(found)) {
      throw BadRowException.ofFile(
          1, "the file's layout is " + found, "correct or remove 'layout'");
    }
    if (first == '[' || given.isPresent()) {
      return first != '[';
    }
    in.reset();
    CsvLexer lines = new CsvLexer(file, in, charset, TextFileRange.WHOLE);
    for (RawRecord line = new RawRecord(); lines.readLine(line); ) {
      if (!line.isBlank(0)) {
        return JsonText.isValid(line.text(0));
      }
    }
    return true;
  }

  private static Reader characters(InputStream in, Charset charset) throws IOException {
    PushbackReader text = new PushbackReader(TextDecoding.reader(in, charset));
    int first = text.read();
    if (first >= 0 && first != '\uFEFF') {
      text.unread(first);
    }
    return text;
  }

  @Override
  boolean read(RawRecord row) throws IOException {
    object = null;
    rowError = null;
    try {
      JsonParser json = lexer == null ? nextInStream(row) : nextInLines(lexer, row);
      if (json == null) {
        return false;
      }
      if (!json.hasToken(JsonToken.START_OBJECT)) {
        throw malformed(
            row.line(),
            "a record is not a JSON object",
            "write one object a line, or one array of objects");
      }
      readFields(json, row);
    } catch (JsonProcessingException | CharConversionException e) {
      long line =
          lexer == null ? requireNonNull(parser).currentLocation().getLineNr() : text.line();
      throw malformed(line, describe(e), "correct the record");
    }
    if (rowError != null) {
      throw rowError;
    }
    return true;
  }

  /** Describes a parser error, without Jackson's hints about its own settings. */
  private String describe(IOException e) {
    String what = e instanceof StreamConstraintsException ? "JSON past a limit" : "malformed JSON";
    String key = key();
    String where = key == null ? "" : " at or after column " + Problem.quote(key);
    String why =
        e instanceof JsonProcessingException json ? json.getOriginalMessage() : "a zero byte";
    String hints =
        "(?s)(\\s*\\((start marker|for root|for \\w+ starting|not recognized)|: enable `).*";
    return what + where + ": " + why.replaceFirst(hints, "").replaceFirst(", from `.*`", "");
  }

  /** Returns the key that was read last in the current record. */
  private @Nullable String key() {
    return object == null ? null : object.getCurrentName();
  }

  private BadRowException malformed(long line, String what, String fix) {
    parser = null;
    BadRowException bad = BadRowException.of(line, key(), what, fix);
    return lexer == null ? bad.asFatal() : bad;
  }

  private @Nullable JsonParser nextInStream(RawRecord row) throws IOException {
    JsonParser json = requireNonNull(parser);
    JsonToken token = json.nextToken();
    if (!started && token == JsonToken.START_ARRAY) {
      token = json.nextToken();
    }
    started = true;
    if (token == null || (token == JsonToken.END_ARRAY && json.nextToken() == null)) {
      return null;
    }
    row.clear(json.currentTokenLocation().getLineNr());
    return json;
  }

  /** A line can hold several objects, if files were concatenated without a line end. */
  private @Nullable JsonParser nextInLines(CsvLexer lines, RawRecord row) throws IOException {
    while (parser == null || parser.nextToken() == null) {
      if (parser != null) {
        parser.close();
        parser = null;
      }
      if (lines.offset() >= end || !lines.readLine(text)) {
        return null;
      }
      if (lines.undecodable() >= 0) {
        throw BadRowException.undecodable(text.line(), null, charset);
      }
      recordsOnLine = 0;
      parser = JsonText.FACTORY.createParser(text.data(), 0, text.trimSpace(0, text.length()));
    }
    recordsOnLine++;
    row.clear(text.line());
    return parser;
  }

  private void readFields(JsonParser json, RawRecord row) throws IOException {
    filled.clear();
    object = json.getParsingContext();
    while (json.nextToken() == JsonToken.FIELD_NAME) {
      String name = json.currentName();

      JsonToken token = json.nextToken();
      Integer known = slots.get(name);
      int slot = known == null ? addKey(name, row) : known;
      if (slot >= 0 && filled.get(slot)) {
        String what =
            "the record has the key " + Problem.quote(name) + " twice, in some letter case";
        rowError = BadRowException.of(row.line(), name, what, "rename one");
      }
      if (slot < 0) {
        json.skipChildren();
      } else {
        filled.set(slot);
        row.endField(readValue(json, token, row), slot);
      }
    }
  }

  private int addKey(String name, RawRecord row) {
    if (name.isEmpty() || name.indexOf('\0') >= 0) {
      String what = "a key is empty or holds U+0000, so it cannot name a column";
      rowError = BadRowException.of(row.line(), null, what, "rename the key");
      return -1;
    }
    int slot = check(name, row) ? slotOf(name) : -1;
    if (rowError == null && slots.size() < RawRecord.MAX_FIELDS) {
      slots.put(name, slot);
    }
    return slot;
  }

  private Form readValue(JsonParser json, JsonToken token, RawRecord row) throws IOException {
    if (token == JsonToken.VALUE_NULL) {
      return Form.NULL;
    }
    if (token.isStructStart()
        || !row.appendAscii(json.getTextCharacters(), json.getTextOffset(), json.getTextLength())) {
      String value = token.isStructStart() ? JsonText.copy(json) : json.getText();
      check(value, row);
      row.append(value);
    }
    if (token.isStructStart()) {
      return Form.NESTED;
    }
    return token.isNumeric() ? Form.NUMBER : token.isBoolean() ? Form.BOOLEAN : Form.STRING;
  }

  /** Rejects invalid bytes, and unpaired surrogates, which UTF-8 would turn into '?'. */
  private boolean check(String value, RawRecord row) {
    if (lexer == null && value.indexOf(TextDecoding.UNDECODABLE) >= 0) {
      rowError = BadRowException.undecodable(row.line(), key(), charset);
      return false;
    }
    for (int i = 0; i < value.length(); i++) {
      if (Character.isSurrogate(value.charAt(i))
          && !Character.isSupplementaryCodePoint(value.codePointAt(i++))) {
        String what = BadRowException.subject(key()) + " holds half of a surrogate pair";
        rowError = BadRowException.of(row.line(), key(), what, "correct the \\u escape");
        return false;
      }
    }
    return true;
  }

  @Override
  Optional<TextFileRange> rest() {
    return Optional.ofNullable(lexer)
        .map(lines -> TextFileRange.from(lines.offset(), lines.line()));
  }

  @Override
  String originalText(RawRecord last) {
    // Saving the whole line for each of the many objects on it would take quadratic space.
    if (lexer != null && (recordsOnLine <= 1 || parser == null)) {
      return lexer.originalText();
    }
    StringJoiner json = new StringJoiner(",", "{", "}");
    for (int i = 0; i < last.size(); i++) {
      String value = last.form(i) == Form.NULL ? "null" : last.text(i);
      boolean isString = last.form(i) == Form.BARE || last.form(i) == Form.STRING;
      String key = ValueFormatter.jsonString(names().get(last.slot(i)));
      json.add(key + ":" + (isString ? ValueFormatter.jsonString(value) : value));
    }
    return json.toString();
  }
}
