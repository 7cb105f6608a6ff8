package dev.tidemark.state.testing;

import dev.tidemark.state.StateStore;

class InMemoryStateStoreTest extends StateStoreContract {
  private final StateStore store = new InMemoryStateStore();

  @Override
  protected StateStore open() {
    return store;
  }
}
