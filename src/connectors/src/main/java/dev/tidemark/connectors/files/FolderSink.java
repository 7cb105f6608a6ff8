package dev.tidemark.connectors.files;

import dev.tidemark.connectors.parquet.ParquetFormat;
import dev.tidemark.connectors.staging.BatchEncoder;
import dev.tidemark.connectors.staging.StagedFile;
import dev.tidemark.connectors.text.TextEncoder;
import dev.tidemark.core.connector.Counts;
import dev.tidemark.core.connector.Ledger;
import dev.tidemark.core.connector.Load;
import dev.tidemark.core.connector.Receipt;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.StagingWriter;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.core.type.Identifiers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * A sink that is a folder. Files are staged in it under hidden names, and renamed one by one. Their
 * final names follow from the commit, so a second attempt picks up where the first one stopped.
 */
final class FolderSink implements Sink {
  private final WriteSpec write;
  private final Path folder;
  private final String format;
  private final String compression;
  private final String stem;
  private final String owner;
  private final Marker marker;

  FolderSink(WriteSpec write, Path folder) {
    this.write = write;
    this.folder = folder;
    format = write.options().get(FilesConnector.WRITE_FORMAT);
    compression =
        write
            .options()
            .find(FilesConnector.COMPRESSION)
            .orElse(format.equals("parquet") ? "snappy" : "none");
    String safe = write.entity().replaceAll("^\\.|[^\\p{L}\\p{N}_.-]", "_");
    stem = safe.equals(write.entity()) ? safe : safe + "_" + Identifiers.digest(write.entity());
    owner = stem + "-" + Identifiers.digest(write.project() + "\n" + format);
    marker = new Marker(folder.resolve("." + owner + ".tidemark"));
  }

  @Override
  public Ledger ledger() {
    Ledger found = marker.read();
    // Any visible entry will do, since files may have been compacted under other names.
    return found.leftRows() && StagedFile.list(folder, name -> !name.startsWith(".")).isEmpty()
        ? found.forgotten()
        : found;
  }

  @Override
  public List<Problem> check(Load load) {
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new TidemarkException(
          Code.WRITE_FAILED,
          folder + " is a file, and " + write.key() + " needs a folder there",
          write.place(),
          "set 'path' to a folder");
    }
    if (!format.equals("json")) {
      // Parquet can store both, but DuckDB, Spark and Hive then take one for the other.
      load.staged().requireDistinctNames("a reader of " + format + " files", Identifiers::fold);
    }
    return List.of();
  }

  @Override
  public void prepare(Load load) {
    StagedFile.createFolder(folder);
  }

  @Override
  public StagingWriter stage(Load load, int split) {
    BatchEncoder.Factory encoder =
        format.equals("parquet")
            ? ParquetFormat.of(load.staged(), compression)
            : out ->
                new TextEncoder(
                    load.staged(), format, write.options(), compression.equals("gzip"), out);
    return StagedFile.writer(folder, owner + "-" + load.commit(), split, encoder);
  }

  @Override
  public Counts publish(Load load, List<Receipt> receipts, String position) {
    return marker.locked(
        ledger -> {
          if (ledger.holds(load)) {
            return ledger.counts();
          }
          ledger.requireEpochOf(load);
          List<Receipt> unmoved =
              receipts.stream()
                  .filter(receipt -> !StagedFile.matches(published(load, receipt), receipt))
                  .toList();
          unmoved.forEach(receipt -> StagedFile.require(folder, receipt));
          for (Receipt receipt : unmoved) {
            Files.move(
                folder.resolve(receipt.location()),
                published(load, receipt),
                StandardCopyOption.ATOMIC_MOVE);
          }
          if (load.empties()) {
            StagedFile.deleteAll(
                folder, publishedBy(Load.COMMIT_PATTERN).and(publishedBy(load.commit()).negate()));
          }
          discard(load);
          Counts counts = new Counts(Receipt.totalRows(receipts), 0, 0, 0);
          marker.write(new Ledger(ledger.epoch() + 1, load.commit(), position, counts));
          return counts;
        });
  }

  @Override
  public Optional<Counts> abandon(Load load) {
    return marker.locked(
        ledger -> {
          if (ledger.holds(load)) {
            return Optional.of(ledger.counts());
          }
          discard(load);
          // At a later epoch, this load may have been published and followed by others.
          if (ledger.epoch() == load.epoch()) {
            StagedFile.deleteAll(folder, publishedBy(load.commit()));
            marker.raiseEpoch(ledger);
          }
          return Optional.empty();
        });
  }

  private Path published(Load load, Receipt receipt) {
    String suffix = format + (!format.equals("parquet") && compression.equals("gzip") ? ".gz" : "");
    return folder.resolve(
        String.format(Locale.ROOT, "%s-%s-%04d.%s", stem, load.commit(), receipt.split(), suffix));
  }

  private Predicate<String> publishedBy(String commitPattern) {
    return Pattern.compile(
            Pattern.quote(stem) + "-" + commitPattern + "-\\d{4}\\." + format + "(\\.gz)?")
        .asMatchPredicate();
  }

  private void discard(Load load) {
    StagedFile.deleteAll(folder, name -> name.startsWith("." + owner + "-" + load.commit() + "-"));
  }

  @Override
  public void sweep() {
    StagedFile.deleteAll(
        folder, name -> name.startsWith("." + owner + "-") && name.endsWith(StagedFile.SUFFIX));
  }

  @Override
  public void close() {
    // Each method closes what it opens.
  }
}
