package dev.tidemark.state.testing;

import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.WatermarkChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A state store in memory, for tests. It is thread-safe and closing it does nothing, so one
 * instance can stand for every connection to the same state. Like a real store, it keeps records as
 * JSON.
 */
public final class InMemoryStateStore implements StateStore {
  private final Map<String, String> records = new TreeMap<>();
  private final Map<String, Map<String, String>> chunks = new HashMap<>();
  private final Map<String, List<WatermarkChange>> histories = new HashMap<>();
  private final Map<String, Map<String, String>> notes = new HashMap<>();
  private final Map<String, String> leaseHolders = new ConcurrentHashMap<>();

  @Override
  public synchronized EntityState read(String key) {
    String json = records.get(key);
    return json == null ? EntityState.absent(key) : StateJson.readState(json, key);
  }

  @Override
  public synchronized List<EntityState> list() {
    return records.keySet().stream().map(this::read).toList();
  }

  @Override
  public synchronized String chunk(String key, String id) {
    String contents = chunks.getOrDefault(key, Map.of()).get(id);
    if (contents == null) {
      throw StateJson.damaged("the state of " + key);
    }
    return contents;
  }

  @Override
  public synchronized boolean compareAndSet(List<Update> updates) {
    if (!updates.stream()
        .map(Update::next)
        .allMatch(next -> read(next.key()).version() == next.version() - 1)) {
      return false;
    }
    for (Update update : updates) {
      String key = update.next().key();
      records.put(key, StateJson.write(update.next()));
      Map<String, String> kept = chunks.computeIfAbsent(key, absent -> new HashMap<>());
      kept.putAll(update.chunks());
      kept.keySet().retainAll(update.next().chunks());
      if (update.change() != null) {
        histories.computeIfAbsent(key, absent -> new ArrayList<>()).add(update.change());
      }
    }
    return true;
  }

  @Override
  public synchronized List<WatermarkChange> history(String key) {
    return List.copyOf(histories.getOrDefault(key, List.of()));
  }

  @Override
  public Lease lease(String key, String holder) {
    String other = leaseHolders.putIfAbsent(key, holder);
    if (other != null) {
      throw StateStore.busy(key, other);
    }
    return () -> leaseHolders.remove(key, holder);
  }

  @Override
  public synchronized void putNote(String key, String name, String text) {
    notes.computeIfAbsent(key, absent -> new HashMap<>()).put(name, text);
  }

  @Override
  public synchronized Map<String, String> notes(String key) {
    return Map.copyOf(notes.getOrDefault(key, Map.of()));
  }

  @Override
  public synchronized void deleteNotes(String key) {
    notes.remove(key);
  }

  @Override
  public void close() {}
}
