package dev.tidemark.examples.textfolder;

import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table as one split. It ignores the range of a scan, which is allowed, because the engine
 * drops the rows that it did not ask for.
 */
record TextFolderSource(Path table) implements Source {
  private Manifest manifest() {
    return RowFiles.explaining(ErrorCode.READ_FAILED, table, () -> Manifest.latest(table));
  }

  @Override
  public Description describe() {
    Manifest manifest = manifest();
    if (manifest.ledger().lastCommit() == null) {
      throw new TidemarkException(
          ErrorCode.MISSING_ENTITY,
          "there is no table in " + table,
          "check 'root' and the entity's name");
    }
    return new Description(manifest.columns(), List.of(), List.of(), table.toString(), List.of());
  }

  /** The split lists its files, so every attempt at it reads the same rows. */
  @Override
  public Splits split(ScanRequest scan, int workers, int most) {
    return new Splits(List.of(String.join("\n", manifest().files())), 0);
  }

  @Override
  public BatchReader read(ScanRequest scan, String split) {
    Iterator<Path> files = split.lines().map(table::resolve).iterator();
    return new BatchReader() {
      private @Nullable BatchReader current;

      @Override
      public @Nullable Batch next() {
        Batch batch = current == null ? null : current.next();
        while (batch == null && files.hasNext()) {
          close();
          Path file = files.next();
          current =
              RowFiles.explaining(
                  ErrorCode.READ_FAILED, file, () -> new RowFiles.Reader(file, scan.columns()));
          batch = current.next();
        }
        return batch;
      }

      @Override
      public void close() {
        if (current != null) {
          current.close();
        }
      }
    };
  }

  @Override
  public void close() {}
}
