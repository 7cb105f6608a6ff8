package dev.tidemark.connectors;

class LocalStoreTest extends StoreContract {
  @Override
  String connection() {
    return "connector: localfiles, root: lake";
  }
}
