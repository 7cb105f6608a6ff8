package dev.tidemark.engine.plan;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import java.io.Serializable;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Notes in state that describe how an entity was loaded, so that a later run can detect changes.
 * They are saved after the commit. If a run dies before that, the next run repeats the warning.
 */
public final class LoadMetadata {
  /** A note that is to be saved. */
  public record Note(String entity, String name, String json) implements Serializable {}

  private final Backends backends;
  private final Map<String, Map<String, String>> stored = new HashMap<>();
  private final Set<Note> pending = new LinkedHashSet<>();

  public LoadMetadata(Backends backends) {
    this.backends = backends;
  }

  /** Reads a note. An entity's notes are fetched once, and then cached. */
  <T> Optional<T> read(String entity, String name, Class<T> type) {
    return Optional.ofNullable(notesOf(entity).get(name))
        .map(json -> StateJson.read(json, type, "the state of " + entity));
  }

  private Map<String, String> notesOf(String entity) {
    return stored.computeIfAbsent(entity, key -> new HashMap<>(backends.readNotes(keyOf(key))));
  }

  /** Makes {@link #read} give a note that an earlier job is about to save. */
  void assumeSaved(Note note) {
    notesOf(note.entity()).put(note.name(), note.json());
  }

  /** Adds a note to those that are {@link #pending}. */
  void remember(String entity, String name, Object value) {
    pending.add(new Note(entity, name, StateJson.write(value)));
  }

  void saveNow(String entity, String name, Object value) {
    save(backends, List.of(new Note(entity, name, StateJson.write(value))));
  }

  List<Note> pending() {
    return List.copyOf(pending);
  }

  /** Saves notes. The state store is not opened if there are none. */
  public static void save(Backends backends, List<Note> notes) {
    if (!notes.isEmpty()) {
      try (StateStore store = backends.state()) {
        notes.forEach(note -> store.putNote(keyOf(note.entity()), note.name(), note.json()));
      }
    }
  }

  private static String keyOf(String entity) {
    return ".loaded." + entity;
  }
}
