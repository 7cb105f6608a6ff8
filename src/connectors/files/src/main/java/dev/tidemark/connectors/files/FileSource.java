package dev.tidemark.connectors.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.connectors.text.InferredTextSchema;
import dev.tidemark.connectors.text.TextFile;
import dev.tidemark.connectors.text.TextFileRange;
import dev.tidemark.connectors.text.TextReader;
import dev.tidemark.spi.ScanRequest;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SourceFile;
import dev.tidemark.spi.SourceFolder;
import dev.tidemark.spi.batch.BatchReader;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ReadSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the files under a path. A split is several whole files, or a piece of a large file. */
final class FileSource implements Source, SourceFolder {
  /** A smaller piece is not worth its own split. */
  private static final long MIN_PIECE_BYTES = 4 << 20;

  /** A file smaller than 1/128 of the total size is not cut, which saves work for text files. */
  private static final int MAX_PIECES = 128;

  /** For more files than this, one listing is cheaper than one request for each file. */
  private static final int FEW_FILES = 32;

  private final ReadSpec read;
  private final FileListing listing;
  private final ParquetSplitReader parquet;

  /** The files that were described last, in order. */
  private final Map<SourceFile, InferredTextSchema.Entry> entries = new LinkedHashMap<>();

  private @Nullable InferredTextSchema inferred;
  private boolean foundNone;

  FileSource(ReadSpec read, FileListing listing) {
    this.read = read;
    this.listing = listing;
    parquet = new ParquetSplitReader(listing);
  }

  @Override
  public Optional<SourceFolder> folder() {
    return Optional.of(this);
  }

  @Override
  public String origin() {
    return listing.origin();
  }

  @Override
  public List<SourceFile> list() {
    List<SourceFile> files = listing.files();
    foundNone = files.isEmpty();
    return files;
  }

  @Override
  public Description describe() {
    return description(inferOnce());
  }

  /** Leaves out files that are being written, as half a value could fix a wrong type for ever. */
  @Override
  public Contents describe(List<SourceFile> files, String state) {
    Set<String> skipped = new HashSet<>();
    while (true) {
      List<SourceFile> kept =
          files.stream().filter(file -> !skipped.contains(file.name())).toList();
      try {
        InferredTextSchema found = infer(kept, state);
        if (!skipped.addAll(changed(kept, kept.size() > FEW_FILES))) {
          return new Contents(description(found), found.state(), skipped);
        }
      } catch (TidemarkException e) {
        // Only a listing can distinguish a deleted file from a broken link.
        if (e.problem().code() == ErrorCode.UNAVAILABLE || !skipped.addAll(changed(kept, true))) {
          throw e;
        }
      }
    }
  }

  private List<String> changed(List<SourceFile> files, boolean byListing) {
    Predicate<SourceFile> isCurrent =
        byListing
            ? listing.files().stream().map(SourceFile::asWritten).collect(toSet())::contains
            : listing::isCurrent;
    return files.stream()
        .map(SourceFile::asWritten)
        .filter(isCurrent.negate())
        .map(SourceFile::name)
        .toList();
  }

  private Description description(InferredTextSchema found) {
    List<Problem> warnings = found.warnings();
    if (foundNone || (found.columns().size() == 0 && !entries.isEmpty())) {
      String what = foundNone ? "no file matches " : "there are no records in ";
      what += Problem.quote(listing.written()) + " under " + listing.store().root();
      what += ", so nothing is loaded from " + read.key();
      FileLine place = read.options().placeOf(FilesConnector.READ_PATH);
      String fix = "check 'root', 'path' and 'format', if files should be there";
      warnings = List.of(new Problem(ErrorCode.NO_FILES, what, place, fix));
    }
    // A cursor's values are comparable across the files of one root, so the path may change.
    String origin = read.connection().connector() + " " + listing.rootOrigin();
    return new Description(found.columns(), List.of(), List.of(), origin, warnings);
  }

  /** Lists and inspects the files only once, so that all callers get the same result. */
  private InferredTextSchema inferOnce() {
    return inferred == null ? infer(list(), "") : inferred;
  }

  private InferredTextSchema infer(List<SourceFile> files, String state) {
    long pieceBytes = Math.max(MIN_PIECE_BYTES, bytes(files) / MAX_PIECES);
    // State that was stored for another file format does not apply.
    String label = listing.format() + "\n";
    String remembered = state.startsWith(label) ? state.substring(label.length()) : "";
    InferredTextSchema found =
        isParquet()
            ? parquet.inferSchema(
                files.stream().map(listing::stored).toList(), remembered, pieceBytes)
            : InferredTextSchema.of(
                read, files.stream().map(this::text).toList(), remembered, pieceBytes);
    entries.clear();
    for (int i = 0; i < files.size(); i++) {
      entries.put(files.get(i), found.files().get(i));
    }
    String next = label + found.state();
    inferred =
        new InferredTextSchema(
            found.columns(), found.files(), next, found.records(), found.warnings());
    return inferred;
  }

  private static long bytes(Collection<SourceFile> files) {
    return files.stream().mapToLong(SourceFile::size).sum();
  }

  private boolean isParquet() {
    return listing.format().equals("parquet");
  }

  private TextFile text(SourceFile file) {
    StoredFile stored = listing.stored(file);
    return new TextFile(listing.store(), stored, listing.format(), read, listing.partition(stored));
  }

  @Override
  public Splits split(ScanRequest scan, int workers, int most) {
    long records = inferOnce().records();
    CursorRange range = scan.range();
    // Two files can hold identical rows, which must be deduplicated in the same split.
    boolean continues =
        range != null && range.intervals().stream().anyMatch(interval -> interval.lower() != null);
    return new Splits(
        splits(List.copyOf(entries.keySet()), false, workers, continues ? 1 : most),
        continues ? 0 : records);
  }

  @Override
  public Splits split(List<SourceFile> files, int workers, int most) {
    double share = (double) bytes(files) / Math.max(1, bytes(entries.keySet()));
    return new Splits(
        splits(files, true, workers, most), Math.round(share * requireNonNull(inferred).records()));
  }

  private List<String> splits(List<SourceFile> files, boolean skipsChanged, int workers, int most) {
    Function<SourceFile, InferredTextSchema.Entry> entry =
        file -> requireNonNull(entries.get(file));
    long[] sizes = files.stream().mapToLong(SourceFile::size).toArray();
    IntFunction<List<TextFileRange>> pieces = index -> entry.apply(files.get(index)).pieces();
    Function<SourceFile, String> dialect = entry.andThen(InferredTextSchema.Entry::dialect);
    List<String> splits = new ArrayList<>();
    for (FileSplitter.Share share : FileSplitter.of(sizes, pieces, workers, most)) {
      List<SourceFile> own = files.subList(share.first(), share.end());
      splits.add(FileSplit.of(skipsChanged, share.piece(), own, dialect).encode());
    }
    return splits;
  }

  @Override
  public BatchReader read(ScanRequest scan, String split) {
    FileSplit fileSplit = FileSplit.decode(split);
    BiFunction<SourceFile, String, BatchReader> opener =
        isParquet()
            ? (file, dialect) ->
                parquet.read(listing.stored(file), fileSplit.piece(), scan.columns())
            : (file, dialect) ->
                new TextReader(text(file), dialect, fileSplit.piece(), scan.columns());
    return new FileSplitReader(listing, fileSplit, opener);
  }

  @Override
  public void close() {
    parquet.close();
  }
}
