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
import dev.tidemark.spi.testing.Specs;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some files, surveyed together and read piece by piece. */
record SampleFiles(InferredTextSchema survey, List<String> rows, List<Problem> warnings) {
  /** Reads files whole, with no memory. Each option starts with a comma. */
  static SampleFiles of(Path folder, String options, String... names) {
    return of(files(folder, options, names), "", Long.MAX_VALUE);
  }

  static SampleFiles of(List<TextFile> files, String memory, long pieceBytes) {
    InferredTextSchema survey =
        InferredTextSchema.of(files.get(0).read(), files, memory, pieceBytes);
    List<String> rows = new ArrayList<>();
    List<CountedWarning> remarks = new ArrayList<>();
    for (int i = 0; i < files.size() && survey.columns().size() > 0; i++) {
      InferredTextSchema.Entry entry = survey.files().get(i);
      for (TextFileRange piece : entry.pieces()) {
        try (TextReader reader =
            new TextReader(files.get(i), entry.spelling(), piece, survey.columns())) {
          reader.forEach(batch -> rows.addAll(text(batch)));
          remarks.addAll(reader.warnings());
        }
      }
    }
    return new SampleFiles(
        survey,
        rows,
        Stream.concat(survey.warnings().stream(), CountedWarning.sum(remarks).stream()).toList());
  }

  static List<TextFile> files(Path folder, String options, String... names) {
    String format =
        names[0].toLowerCase(Locale.ROOT).replace(".gz", "").replaceFirst(".*\\.(nd)?", "");
    Specs specs = new Specs(folder, "connector: localfiles");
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
        survey.columns().columns().stream()
            .map(column -> column.name() + " " + column.type())
            .collect(joining(", "));
    return Stream.of(
            List.of(types), rows, warnings.stream().map(warning -> warning.code().id()).toList())
        .flatMap(List::stream)
        .collect(joining(" / "));
  }
}
