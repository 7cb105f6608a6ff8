package dev.tidemark.pipelines.slice;

import static java.util.stream.Collectors.joining;

import dev.tidemark.core.batch.Batch;
import dev.tidemark.core.connector.SourceFile;
import dev.tidemark.core.cursor.Cursor;
import dev.tidemark.core.cursor.CursorRange;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.core.type.Schema;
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
    List<Group> lanes,
    List<String> slices,
    String memory,
    @Nullable CursorValue goal,
    boolean caughtUp)
    implements Increment {
  /**
   * The sinks that stand at one position.
   *
   * @param position null before a first load
   * @param had the names of the files that are read only for other lanes
   */
  public record Group(@Nullable ReadPosition position, Set<String> had) implements Serializable {}

  public static String encode(List<SourceFile> slice) {
    return slice.stream().map(LoadedFiles::entry).collect(joining("\n"));
  }

  @Override
  public int laneCount() {
    return lanes.size();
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
  public RowFilter sieve(int slice, Schema schema) {
    Batch none = new Batch(schema);
    return (batch, file) ->
        lanes.stream()
            .map(lane -> file != null && lane.had().contains(file) ? none : batch)
            .toList();
  }

  @Override
  public ReadPosition advance(
      int lane,
      List<List<SplitCursorStats>> sightings,
      UnaryOperator<String> stored,
      Map<String, String> chunks) {
    ReadPosition before = lanes.get(lane).position();
    Set<String> left =
        sightings.stream()
            .flatMap(List::stream)
            .flatMap(sighting -> sighting.left().stream())
            .map(LoadedFiles::digest)
            .collect(Collectors.toSet());
    List<String> loaded =
        slices.stream()
            .limit(sightings.size())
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
