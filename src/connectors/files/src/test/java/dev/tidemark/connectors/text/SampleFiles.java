package dev.tidemark.connectors.text;

import static java.util.stream.Collectors.joining;

import dev.tidemark.io.LocalFileStore;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.batch.ValueFormatter;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some files, whose schema is inferred together and which are read piece by piece. */
record SampleFiles(InferredTextSchema inferred, List<String> rows, List<Problem> warnings) {
  /** Reads files whole, with no stored state. Each option starts with a comma. */
  static SampleFiles of(Path folder, String options, String... names) {
    return of(files(folder, options, names), "", Long.MAX_VALUE);
  }

  static SampleFiles of(List<TextFile> files, String state, long pieceBytes) {
    InferredTextSchema inferred =
        InferredTextSchema.of(files.get(0).read(), files, state, pieceBytes);
    List<String> rows = new ArrayList<>();
    List<CountedWarning> counted = new ArrayList<>();
    for (int i = 0; i < files.size() && inferred.columns().size() > 0; i++) {
      InferredTextSchema.Entry entry = inferred.files().get(i);
      for (TextFileRange piece : entry.pieces()) {
        try (TextReader reader =
            new TextReader(files.get(i), entry.dialect(), piece, inferred.columns())) {
          reader.forEach(batch -> rows.addAll(text(batch)));
          counted.addAll(reader.warnings());
        }
      }
    }
    return new SampleFiles(
        inferred,
        rows,
        Stream.concat(inferred.warnings().stream(), CountedWarning.sum(counted).stream()).toList());
  }

  static List<TextFile> files(Path folder, String options, String... names) {
    String format =
        names[0].toLowerCase(Locale.ROOT).replace(".gz", "").replaceFirst(".*\\.(nd)?", "");
    ConnectorUnderTest specs = new ConnectorUnderTest(folder, "connector: localfiles");
    ReadSpec read = specs.readSpec("format: " + format + options);
    specs.connector().source(read).close();
    FileStore store = new LocalFileStore(folder, folder);
    return Stream.of(names)
        .map(folder::resolve)
        .map(path -> new StoredFile(path.toString(), path.toFile().length(), Instant.EPOCH, ""))
        .map(stored -> new TextFile(store, stored, format, read, Map.of()))
        .toList();
  }

  static List<String> text(Batch batch) {
    return IntStream.range(0, batch.rows())
        .mapToObj(
            row ->
                IntStream.range(0, batch.schema().size())
                    .mapToObj(batch::vector)
                    .map(vector -> vector.isNull(row) ? "NULL" : ValueFormatter.of(vector, row))
                    .collect(joining("|")))
        .toList();
  }

  /** The columns, each row and each warning's code, with " / " between them. */
  String summary() {
    String types =
        inferred.columns().columns().stream()
            .map(column -> column.name() + " " + column.type())
            .collect(joining(", "));
    return Stream.of(
            List.of(types), rows, warnings.stream().map(warning -> warning.code().id()).toList())
        .flatMap(List::stream)
        .collect(joining(" / "));
  }
}
