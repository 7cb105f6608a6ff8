package dev.tidemark.examples.textfolder;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.StagingWriter;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.TidemarkException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Stages rows in files that no reader knows of, and publishes them by listing them in a manifest.
 */
record TextFolderSink(Path table) implements Sink {
  private <T> T explaining(RowFiles.Work<T> work) {
    return RowFiles.explaining(ErrorCode.WRITE_FAILED, table, work);
  }

  private Manifest manifest() {
    return explaining(() -> Manifest.latest(table));
  }

  @Override
  public SinkLedger ledger() {
    return manifest().ledger();
  }

  @Override
  public void prepare(SinkLoad load) {
    explaining(() -> Files.createDirectories(table));
  }

  @Override
  public StagingWriter stage(SinkLoad load, int split) {
    Path file = table.resolve(UUID.randomUUID() + RowFiles.SUFFIX);
    return new RowFiles.Writer(file, split, load.published());
  }

  @Override
  public RowCounts publish(SinkLoad load, List<StagingReceipt> receipts, String position) {
    Manifest before = manifest();
    if (before.ledger().hasPublished(load)) {
      return before.ledger().counts();
    }
    before.ledger().requireEpochOf(load);
    List<String> files = new ArrayList<>(load.empties() ? List.of() : before.files());
    for (StagingReceipt receipt : receipts) {
      if (table.resolve(receipt.location()).toFile().length() != receipt.bytes()) {
        throw new TidemarkException(
            ErrorCode.STAGING_LOST,
            "the staged file " + receipt.location() + " is missing",
            "run again");
      }
      files.add(receipt.location());
    }
    RowCounts counts = new RowCounts(StagingReceipt.totalRows(receipts), 0, 0, 0);
    SinkLedger ledger = new SinkLedger(load.epoch() + 1, load.commit(), position, counts);
    boolean created = explaining(() -> new Manifest(ledger, load.published(), files).create(table));
    // If the epoch is taken, the ledger now says whether that was by this very load.
    return created ? counts : publish(load, receipts, position);
  }

  /** Takes the load's epoch with a manifest that changes nothing, unless the epoch is taken. */
  @Override
  public Optional<RowCounts> abandon(SinkLoad load) {
    Manifest before = manifest();
    SinkLedger old = before.ledger();
    if (old.epoch() == load.epoch()) {
      SinkLedger next =
          new SinkLedger(old.epoch() + 1, old.lastCommit(), old.position(), old.counts());
      explaining(() -> new Manifest(next, before.columns(), before.files()).create(table));
    }
    return Optional.of(ledger()).filter(now -> now.hasPublished(load)).map(SinkLedger::counts);
  }

  @Override
  public void removeStaging() {
    List<String> published = manifest().files();
    for (String name : Optional.ofNullable(table.toFile().list()).orElse(new String[0])) {
      if (name.endsWith(RowFiles.SUFFIX) && !published.contains(name)) {
        explaining(() -> Files.deleteIfExists(table.resolve(name)));
      }
    }
  }

  @Override
  public void close() {}
}
