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
 * The notes in state of how each entity's rows were loaded, by which a later run sees what has
 * changed. They are saved after the commit. If a run dies in between, the next one reports the same
 * change again.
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

  /** A note as it was when this object first read the entity's notes. */
  <T> Optional<T> read(String entity, String name, Class<T> type) {
    return Optional.ofNullable(stored.computeIfAbsent(entity, this::readAll).get(name))
        .map(json -> StateJson.read(json, type, "the state of " + entity));
  }

  private Map<String, String> readAll(String entity) {
    try (StateStore store = backends.state()) {
      return store.notes(keyOf(entity));
    }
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

  /** It opens nothing if there is no note to save. */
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
