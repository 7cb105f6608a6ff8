package dev.tidemark.spi.config;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A value in a project file, with the place where it was written. */
public sealed interface ConfigNode {
  FileLine place();

  /** Converts maps, lists and plain values that a program has made. */
  static ConfigNode of(@Nullable Object value, FileLine place) {
    if (value instanceof Map<?, ?> map) {
      List<Entry> entries = new ArrayList<>();
      map.forEach((key, item) -> entries.add(new Entry(key.toString(), of(item, place), place)));
      return new Mapping(entries, place);
    }
    if (value instanceof List<?> list) {
      return new Sequence(list.stream().map(item -> of(item, place)).toList(), place);
    }
    return value == null ? new Empty(place) : new Scalar(value.toString(), place);
  }

  /** A string, number or boolean, as written. */
  record Scalar(String text, FileLine place) implements ConfigNode {}

  /** A key with no value. */
  record Empty(FileLine place) implements ConfigNode {}

  /** A list. */
  record Sequence(List<ConfigNode> items, FileLine place) implements ConfigNode {}

  /** A map, in the order written. */
  record Mapping(List<Entry> entries, FileLine place) implements ConfigNode {
    public static Mapping empty(FileLine place) {
      return new Mapping(List.of(), place);
    }

    public Optional<ConfigNode> get(String key) {
      return entries.stream()
          .filter(entry -> entry.key().equals(key))
          .map(Entry::value)
          .findFirst();
    }

    /** The map under a key, which is empty if the key is absent. */
    public Mapping section(String key) {
      return get(key).map(node -> node.asMapping(key)).orElse(empty(place));
    }
  }

  /** A key of a map, with the key's own place. */
  record Entry(String key, ConfigNode value, FileLine place) {}

  /** This node as a map. {@code what} names it in the error if it is not one. */
  default Mapping asMapping(String what) {
    if (this instanceof Mapping mapping) {
      return mapping;
    }
    if (this instanceof Empty) {
      return Mapping.empty(place());
    }
    throw new TidemarkException(
        ErrorCode.BAD_VALUE,
        Problem.quote(what) + " must be a map",
        place(),
        "write its settings as key: value pairs, with a space after each colon");
  }
}
