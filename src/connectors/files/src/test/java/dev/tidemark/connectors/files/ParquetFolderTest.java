package dev.tidemark.connectors.files;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.tidemark.spi.testing.ConnectorContract;
import dev.tidemark.testing.Folders;
import org.junit.jupiter.api.Test;

class ParquetFolderTest extends ConnectorContract {
  @Override
  protected String connection() {
    return "connector: localfiles, root: lake";
  }

  @Override
  protected String format() {
    return ", format: 'parquet'";
  }

  @Test
  void replacingRemovesOnlyTheEntitysOwnFiles() {
    commit(null, false, "1|a");
    Folders.write(folder.resolve("lake/t/t-notes.txt"), "mine");

    commit(null, true, "2|b");

    assertThat(Folders.files(folder.resolve("lake"), ".parquet"), hasSize(1));
    assertThat(Folders.read(folder.resolve("lake/t/t-notes.txt")), is("mine"));
  }
}
