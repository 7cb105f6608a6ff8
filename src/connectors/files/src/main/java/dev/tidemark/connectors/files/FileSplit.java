package dev.tidemark.connectors.files;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.connectors.text.TextFileRange;
import dev.tidemark.spi.SourceFile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The files of one split, and how to read them. Its JSON is the split's id.
 *
 * @param leaves whether a file that has changed since the listing is left out
 * @param piece the range to read from each file
 * @param spellings the distinct dialects of the files, since most files share the same dialect
 */
record FileSplit(boolean leaves, TextFileRange piece, List<String> spellings, List<Item> files) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A file as it was listed. {@code spelling} is an index into the split's dialects. */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  @JsonPropertyOrder({"name", "size", "modified", "version", "spelling"})
  record Item(String name, long size, String modified, String version, int spelling) {
    SourceFile file() {
      return new SourceFile(name, size, Instant.parse(modified), version);
    }
  }

  static FileSplit of(
      boolean leaves,
      TextFileRange piece,
      List<SourceFile> files,
      Function<SourceFile, String> dialect) {
    Map<String, Integer> dialects = new LinkedHashMap<>();
    List<Item> items = new ArrayList<>();
    for (SourceFile file : files) {
      int index = dialects.computeIfAbsent(dialect.apply(file), absent -> dialects.size());
      items.add(
          new Item(file.name(), file.size(), file.modified().toString(), file.version(), index));
    }
    return new FileSplit(leaves, piece, List.copyOf(dialects.keySet()), items);
  }

  static FileSplit decode(String split) {
    try {
      return JSON.readValue(split, FileSplit.class);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("not a split of files", e);
    }
  }

  String encode() {
    return JSON.valueToTree(this).toString();
  }
}
