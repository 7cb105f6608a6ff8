package dev.tidemark.engine.cursor;

import static java.util.stream.Collectors.joining;

import dev.tidemark.spi.SourceFile;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.LoadedFiles;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateJson;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The files that one job reads of an entity that goes by modified time.
 *
 * @param slices for each, the lines of {@link LoadedFiles} that its files become. They are one
 *     text, because a runner copies the plan several times.
 * @param memory what the source is to remember of its columns
 */
public record FileIncrement(
    Cursor cursor,
    List<Group> groups,
    List<String> slices,
    String memory,
    @Nullable CursorValue goal,
    boolean caughtUp)
    implements Increment {
  /**
   * The sinks that stand at one position.
   *
   * @param position null before a first load
   * @param loadedFiles the names of the files that are read only for other lanes
   */
  public record Group(@Nullable ReadPosition position, Set<String> loadedFiles)
      implements Serializable {}

  public static String encode(List<SourceFile> slice) {
    return slice.stream().map(LoadedFiles::entry).collect(joining("\n"));
  }

  @Override
  public int groupCount() {
    return groups.size();
  }

  @Override
  public int sliceCount() {
    return slices.size();
  }

  @Override
  public String describe(int slice) {
    List<String> entries = slices.get(slice).lines().toList();
    if (entries.isEmpty()) {
      return "no file";
    }
    CursorValue first = LoadedFiles.modifiedOf(entries.get(0));
    return entries.size() == 1
        ? "1 file, modified at " + first
        : String.format(
            Locale.ROOT,
            "%,d files, modified from %s to %s",
            entries.size(),
            first,
            LoadedFiles.modifiedOf(entries.get(entries.size() - 1)));
  }

  @Override
  public @Nullable CursorRange range(int slice) {
    return null;
  }

  @Override
  public RowFilter rowFilter(int slice, Schema schema) {
    Batch none = new Batch(schema);
    return (batch, file) ->
        groups.stream()
            .map(group -> file != null && group.loadedFiles().contains(file) ? none : batch)
            .toList();
  }

  @Override
  public ReadPosition advance(
      int group,
      List<List<SplitCursorStats>> splitStats,
      UnaryOperator<String> stored,
      Map<String, String> chunks) {
    ReadPosition before = groups.get(group).position();
    Set<String> left =
        splitStats.stream()
            .flatMap(List::stream)
            .flatMap(stats -> stats.changedFiles().stream())
            .map(LoadedFiles::digest)
            .collect(Collectors.toSet());
    List<String> loaded =
        slices.stream()
            .limit(splitStats.size())
            .flatMap(String::lines)
            .filter(entry -> !left.contains(LoadedFiles.digestOf(entry)))
            .toList();
    LoadedFiles seen = new LoadedFiles(before, stored);
    loaded.forEach(seen::add);
    return ReadPosition.ofFiles(
        CursorValue.max(
            before == null ? null : before.watermark(),
            loaded.isEmpty() ? null : LoadedFiles.modifiedOf(loaded.get(loaded.size() - 1))),
        seen.store(StateJson.addChunk(memory, chunks), chunks));
  }
}
