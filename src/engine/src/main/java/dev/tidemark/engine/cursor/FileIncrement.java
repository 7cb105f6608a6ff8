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
 * The files that one job reads from an entity that is loaded by modified time.
 *
 * @param slices for each slice, one {@link LoadedFiles} entry per line. A single string is faster
 *     than a list for a runner, which copies the plan several times.
 * @param schemaMemo the description of the columns that the source wants stored for the next run
 */
public record FileIncrement(
    Cursor cursor,
    List<Group> groups,
    List<String> slices,
    String schemaMemo,
    @Nullable CursorValue goal,
    boolean caughtUp)
    implements Increment {
  /**
   * The sinks that are at the same position.
   *
   * @param position null before a first load
   * @param loadedFiles the files that this group already has, and that are read for other groups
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
    CursorValue last = LoadedFiles.modifiedOf(entries.get(entries.size() - 1));
    return entries.size() == 1
        ? "1 file, modified at " + first
        : String.format(
            Locale.ROOT, "%,d files, modified from %s to %s", entries.size(), first, last);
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
    Set<String> skipped =
        splitStats.stream()
            .flatMap(List::stream)
            .flatMap(stats -> stats.changedFiles().stream())
            .map(LoadedFiles::digest)
            .collect(Collectors.toSet());
    List<String> loaded =
        slices.stream()
            .limit(splitStats.size())
            .flatMap(String::lines)
            .filter(entry -> !skipped.contains(LoadedFiles.digestOf(entry)))
            .toList();
    LoadedFiles files = new LoadedFiles(before, stored);
    loaded.forEach(files::add);
    CursorValue newest =
        loaded.isEmpty() ? null : LoadedFiles.modifiedOf(loaded.get(loaded.size() - 1));
    CursorValue watermark = CursorValue.max(before == null ? null : before.watermark(), newest);
    return ReadPosition.ofFiles(
        watermark, files.store(StateJson.addChunk(schemaMemo, chunks), chunks));
  }
}
