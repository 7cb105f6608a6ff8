package dev.tidemark.examples.textfolder;

import dev.tidemark.spi.testing.ConnectorContract;

class TextFolderTest extends ConnectorContract {
  @Override
  protected String connection() {
    return "connector: textfolder, root: tables";
  }
}
