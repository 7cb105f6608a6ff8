package dev.tidemark.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Identifiers;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads and writes state as JSON. A record is an object of its components that are not null. */
public final class StateJson {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .serializationInclusion(JsonInclude.Include.NON_NULL)
          .addModule(
              new SimpleModule()
                  .addSerializer(CursorValue.class, new ValueWriter())
                  .addDeserializer(CursorValue.class, new ValueReader()))
          .build();

  /** How this version begins a record. Such a record is parsed once, and any other twice. */
  private static final String CURRENT_START = "{\"format\":" + EntityState.FORMAT + ",";

  private StateJson() {}

  public static String write(Object value) {
    try {
      return JSON.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  /** {@code what} names the text in the error if it is damaged. */
  public static <T> T read(String json, Class<T> type, String what) {
    try {
      return requireNonNull(JSON.readValue(json, type));
    } catch (JsonProcessingException | RuntimeException e) {
      throw damaged(what).because(e);
    }
  }

  /** Reads a record, and refuses one that a later version wrote. */
  public static EntityState readState(String json, String key) {
    String what = "the state of " + key;
    int format =
        json.startsWith(CURRENT_START)
            ? EntityState.FORMAT
            : requireKnownFormat(json, EntityState.FORMAT, what);
    EntityState state = read(json, EntityState.class, what);
    if (format != EntityState.FORMAT
        || !key.equals(state.key())
        || Objects.isNull(state.committed())
        || Objects.isNull(state.committed().sinks())) {
      throw damaged(what);
    }
    return state;
  }

  /** Returns the format number of a record, and fails if it is above {@code latest}. */
  static int requireKnownFormat(String json, int latest, String what) {
    int format = read(json, JsonNode.class, what).path("format").asInt();
    if (format > latest) {
      throw laterFormat(what, Integer.toString(format));
    }
    return format;
  }

  public static WatermarkChange readChange(String json, String key) {
    return read(json, WatermarkChange.class, "the history of " + key);
  }

  /** Returns the contents of an entity's chunk, and fails if they do not match the chunk's id. */
  public static String requireIntact(String contents, String id, String key) {
    if (!chunkId(contents).equals(id)) {
      throw damaged("the state of " + key);
    }
    return contents;
  }

  /** A chunk's id is a digest of its contents, so a chunk never changes and damage is detected. */
  public static String chunkId(String contents) {
    return Identifiers.digest(contents);
  }

  /** Adds a chunk to those that are to be stored, and returns its id; null if it is empty. */
  public static @Nullable String addChunk(String contents, Map<String, String> chunks) {
    if (contents.isEmpty()) {
      return null;
    }
    String id = chunkId(contents);
    chunks.put(id, contents);
    return id;
  }

  public static TidemarkException laterFormat(String what, String format) {
    return new TidemarkException(
        ErrorCode.UNREADABLE_STATE,
        what + " has format " + format + ", which this version cannot read",
        "upgrade Tidemark");
  }

  public static TidemarkException damaged(String what) {
    return new TidemarkException(
        ErrorCode.UNREADABLE_STATE,
        what + " is damaged",
        "restore the state from a backup; or delete it, then use 'tidemark state set' to go on or"
            + " 'tidemark reset --all' to load everything again");
  }

  private static final class ValueWriter extends JsonSerializer<CursorValue> {
    @Override
    public void serialize(CursorValue value, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeString(value.type().label() + " " + value);
    }
  }

  private static final class ValueReader extends JsonDeserializer<CursorValue> {
    @Override
    public CursorValue deserialize(JsonParser in, DeserializationContext context)
        throws IOException {
      String[] parts = in.getText().split(" ", 2);
      return CursorType.fromLabel(parts[0]).parse(parts[1]);
    }
  }
}
