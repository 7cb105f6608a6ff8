package dev.tidemark.pipelines.run;

import dev.tidemark.core.connector.SourceFile;
import dev.tidemark.core.cursor.CursorValue;
import dev.tidemark.pipelines.job.Backends;
import dev.tidemark.pipelines.slice.FileTimes;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.Position;
import dev.tidemark.state.SeenFiles;
import dev.tidemark.state.StateStore;
import java.util.List;
import java.util.Map;

/** Edits of the record of files that an entity has loaded. */
record FileEdits(Backends backends, EntityState stored) {
  /** Forgets the files that were modified after a time, and takes {@code more} as loaded. */
  Position at(CursorValue time, List<SourceFile> more, Map<String, String> chunks) {
    Position old = stored.committed().position();
    try (StateStore store = backends.state()) {
      SeenFiles seen = new SeenFiles(old, id -> store.chunk(stored.key(), id));
      seen.forgetAfter(time);
      more.stream()
          .filter(file -> !FileTimes.modified(file).isAbove(time))
          .map(SeenFiles::entry)
          .forEach(seen::add);
      return Position.ofFiles(
          time,
          seen.store(old == null || old.files() == null ? null : old.files().memory(), chunks));
    }
  }
}
