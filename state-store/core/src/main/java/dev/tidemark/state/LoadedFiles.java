package dev.tidemark.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.SourceFile;
import dev.tidemark.spi.cursor.CursorType;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.type.Identifiers;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The files that were loaded, each with its size and modified time at that moment. They are stored
 * in 16 chunks, by the first digit of the path's digest, so a new file rewrites only one chunk.
 */
public final class LoadedFiles {
  /** Long enough to avoid collisions among a billion paths. */
  private static final int DIGEST_BYTES = 12;

  private static final int DIGITS = 2 * DIGEST_BYTES;

  private final Map<String, String> stored;
  private final UnaryOperator<String> reader;
  private final Map<String, Map<String, String>> shards = new HashMap<>();
  private final Set<String> changed = new HashSet<>();
  private long count;

  /** {@code reader} returns a chunk's contents. It is called only for chunks that are needed. */
  public LoadedFiles(@Nullable ReadPosition position, UnaryOperator<String> reader) {
    ReadPosition.Files files = position == null ? null : position.files();
    stored = files == null ? Map.of() : files.shards();
    count = files == null ? 0 : files.count();
    this.reader = reader;
  }

  /** The line that is stored for a file. */
  public static String entry(SourceFile file) {
    return digest(file.name()) + " " + file.size() + " " + file.micros();
  }

  /** The digest of a path, with which its entry starts. */
  public static String digest(String name) {
    return HexFormat.of()
        .formatHex(Identifiers.sha256().digest(name.getBytes(UTF_8)), 0, DIGEST_BYTES);
  }

  public static String digestOf(String entry) {
    return entry.substring(0, DIGITS);
  }

  public static CursorValue modifiedOf(String entry) {
    return new CursorValue(
        CursorType.TIMESTAMPTZ, new BigDecimal(entry.substring(entry.lastIndexOf(' ') + 1)));
  }

  public boolean has(String entry) {
    return entry.equals(shard(entry.substring(0, 1)).get(digestOf(entry)));
  }

  /**
   * Whether a file is on record with its present contents. Earlier releases recorded the time at
   * which a Cloud Storage object was last updated. That time is before the creation of any object
   * that has replaced it since.
   */
  public boolean has(SourceFile file) {
    String digest = digest(file.name());
    String entry = shard(digest.substring(0, 1)).get(digest);
    String start = digest + " " + file.size() + " ";
    return entry != null
        && entry.startsWith(start)
        && file.hasHadTimestamp(Long.parseLong(entry.substring(start.length())));
  }

  /** Adds an entry, replacing any entry for the same path. */
  public void add(String entry) {
    String name = entry.substring(0, 1);
    String before = shard(name).put(digestOf(entry), entry);
    count += before == null ? 1 : 0;
    if (!entry.equals(before)) {
      changed.add(name);
    }
  }

  /** Forgets the files that were modified after a time. */
  public void forgetAfter(CursorValue time) {
    for (String name : stored.keySet()) {
      Map<String, String> shard = shard(name);
      int before = shard.size();
      if (shard.values().removeIf(entry -> modifiedOf(entry).isAbove(time))) {
        count -= before - shard.size();
        changed.add(name);
      }
    }
  }

  private Map<String, String> shard(String name) {
    return shards.computeIfAbsent(name, this::readShard);
  }

  private Map<String, String> readShard(String name) {
    Map<String, String> entries = new HashMap<>();
    if (stored.containsKey(name)) {
      reader.apply(stored.get(name)).lines().forEach(entry -> entries.put(digestOf(entry), entry));
    }
    return entries;
  }

  /**
   * Returns the list in the form that a position stores.
   *
   * @param schemaChunk the chunk in which the source remembers its columns, if there is one
   * @param chunks receives the new chunks
   */
  public ReadPosition.Files store(@Nullable String schemaChunk, Map<String, String> chunks) {
    Map<String, String> ids = new TreeMap<>(stored);
    for (String name : changed) {
      String contents = shard(name).values().stream().sorted().collect(joining("\n"));
      ids.compute(name, (key, old) -> StateJson.addChunk(contents, chunks));
    }
    return new ReadPosition.Files(ids, count, schemaChunk);
  }
}
