package dev.tidemark.connectors.files;

import dev.tidemark.testing.FileStoreContract;

class LocalStoreTest extends FileStoreContract {
  @Override
  protected String connection() {
    return "connector: localfiles, root: lake";
  }
}
