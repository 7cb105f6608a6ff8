package dev.tidemark.engine.run;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.cursor.ModifiedTimeConfig;
import dev.tidemark.spi.SourceFile;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.LoadedFiles;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateStore;
import java.util.List;
import java.util.Map;

/** Edits the record of the files that an entity has loaded. */
record LoadedFilesEditor(Backends backends, EntityState stored) {
  /** Forgets the files modified after a time, and marks {@code more} as loaded up to that time. */
  ReadPosition at(CursorValue time, List<SourceFile> more, Map<String, String> chunks) {
    ReadPosition old = stored.committed().position();
    try (StateStore store = backends.state()) {
      LoadedFiles loaded = new LoadedFiles(old, id -> store.chunk(stored.key(), id));
      loaded.forgetAfter(time);
      more.stream()
          .filter(file -> !ModifiedTimeConfig.modified(file).isAbove(time))
          .map(LoadedFiles::entry)
          .forEach(loaded::add);
      String memory = old == null || old.files() == null ? null : old.files().memory();
      return ReadPosition.ofFiles(time, loaded.store(memory, chunks));
    }
  }
}
