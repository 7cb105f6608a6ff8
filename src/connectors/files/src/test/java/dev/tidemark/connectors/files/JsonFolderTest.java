package dev.tidemark.connectors.files;

class JsonFolderTest extends CsvFolderTest {
  @Override
  protected String format() {
    return ", format: 'json'";
  }
}
