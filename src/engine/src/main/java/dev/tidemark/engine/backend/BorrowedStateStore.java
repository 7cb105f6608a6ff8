package dev.tidemark.engine.backend;

import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.WatermarkChange;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A store from a {@link StateStorePool}. Closing it gives it back. */
final class BorrowedStateStore implements StateStore {
  private final StateStore store;
  private final Consumer<StateStore> giveBack;
  private boolean isClosed;

  BorrowedStateStore(StateStore store, Consumer<StateStore> giveBack) {
    this.store = store;
    this.giveBack = giveBack;
  }

  @Override
  public EntityState read(String key) {
    return store.read(key);
  }

  @Override
  public List<EntityState> list() {
    return store.list();
  }

  @Override
  public String chunk(String key, String id) {
    return store.chunk(key, id);
  }

  @Override
  public boolean compareAndSet(List<Update> updates) {
    return store.compareAndSet(updates);
  }

  @Override
  public List<WatermarkChange> history(String key) {
    return store.history(key);
  }

  @Override
  public Lease lease(String key, String holder) {
    return store.lease(key, holder);
  }

  @Override
  public void putNote(String key, String name, String text) {
    store.putNote(key, name, text);
  }

  @Override
  public Map<String, String> notes(String key) {
    return store.notes(key);
  }

  @Override
  public void deleteNotes(String key) {
    store.deleteNotes(key);
  }

  @Override
  public void close() {
    if (!isClosed) {
      isClosed = true;
      giveBack.accept(store);
    }
  }
}
