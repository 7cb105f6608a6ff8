package dev.tidemark.engine;

import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SourceFile;
import dev.tidemark.spi.SourceFolder;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.testing.SampleBatches;
import dev.tidemark.spi.type.Schema;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A source of files that have the columns {@code id} and {@code v}. Each file is one split. */
final class InMemoryFolder implements Source, SourceFolder {
  private static final Schema COLUMNS =
      Schema.of(EngineFixture.column("id", "bigint"), EngineFixture.column("v", "varchar"));

  private record StoredRows(SourceFile file, String[] rows) {}

  private final Map<String, StoredRows> files = new HashMap<>();

  /** Writes a file with rows such as "1|a", in place of any file with that name. */
  void write(String name, Instant modified, String... rows) {
    files.put(name, new StoredRows(new SourceFile(name, rows.length, modified, ""), rows));
  }

  @Override
  public Description describe() {
    return new Description(COLUMNS, List.of(), List.of(), origin(), List.of());
  }

  @Override
  public Contents describe(List<SourceFile> newFiles, String schemaMemo) {
    return new Contents(describe(), "columns", Set.of());
  }

  @Override
  public Splits split(ScanRequest scan, int workers, int most) {
    return split(list(), workers, most);
  }

  /** A split's id has the file's name and time, by which a reader sees that the file changed. */
  @Override
  public Splits split(List<SourceFile> newFiles, int workers, int most) {
    return new Splits(newFiles.stream().map(InMemoryFolder::idOf).toList(), 0);
  }

  private static String idOf(SourceFile file) {
    return file.name() + " " + file.modified();
  }

  @Override
  public BatchReader read(ScanRequest scan, String split) {
    String name = split.split(" ", 2)[0];
    boolean hasChanged = !idOf(files.get(name).file()).equals(split);
    Iterator<Batch> batches =
        hasChanged
            ? Collections.emptyIterator()
            : List.of(SampleBatches.of(COLUMNS, files.get(name).rows())).iterator();
    return new BatchReader() {
      @Override
      public Batch next() {
        return batches.hasNext() ? batches.next() : null;
      }

      @Override
      public String file() {
        return name;
      }

      @Override
      public List<String> changedFiles() {
        return hasChanged ? List.of(name) : List.of();
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public Optional<SourceFolder> folder() {
    return Optional.of(this);
  }

  @Override
  public String origin() {
    return "memory folder";
  }

  @Override
  public List<SourceFile> list() {
    return files.values().stream().map(StoredRows::file).sorted(SourceFile.ORDER).toList();
  }

  @Override
  public void close() {}
}
