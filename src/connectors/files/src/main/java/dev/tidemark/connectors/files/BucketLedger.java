package dev.tidemark.connectors.files;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.SinkLoad;
import dev.tidemark.spi.StagingReceipt;
import dev.tidemark.spi.file.FileChangedException;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the ledger of a folder in an object store, which has no locks. Each epoch is an immutable
 * object, so the entry after a load's epoch shows whether that load was published or abandoned.
 *
 * <p>An entry is deleted once {@link #KEPT} later entries exist. A run that was paused for that
 * long could create the entry a second time. So an entry is trusted only if a later listing shows
 * that it cannot have been deleted yet. Otherwise the history in the newest entry decides.
 */
final class BucketLedger implements FolderLedger {
  private static final Pattern NAME = Pattern.compile("\\d{19}\\.json");

  /** Runs rely on each other to keep this many entries, so no release may lower it. */
  private static final int KEPT = 10;

  private static final int HISTORY_EPOCHS = 1000;

  /** A long ledger from an earlier release is pruned over several commits. */
  private static final int MAX_PRUNED = 200;

  /** The last commit as of an earlier epoch, and its number of rows. */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  @JsonPropertyOrder({"commit", "rows"})
  private record PastEpoch(@Nullable String commit, long rows) {}

  /**
   * The stored object for one epoch.
   *
   * @param replaces the commits whose files this commit removes
   * @param history the earlier epochs, newest first; absent in entries from earlier releases
   */
  private record Entry(
      int format,
      long epoch,
      @Nullable String lastCommit,
      String position,
      long rows,
      List<String> replaces,
      @JsonSetter(nulls = Nulls.AS_EMPTY) List<PastEpoch> history) {
    static final Entry NONE = new Entry(SinkLedger.FORMAT, 0, null, "{}", 0, List.of(), List.of());

    SinkLedger ledger() {
      return new SinkLedger(epoch, lastCommit, position, new RowCounts(rows, 0, 0, 0));
    }

    Entry next(@Nullable String commit, String reached, long count, List<String> replaced) {
      List<PastEpoch> past =
          Stream.concat(Stream.of(new PastEpoch(lastCommit, rows)), history.stream())
              .limit(HISTORY_EPOCHS)
              .toList();
      return new Entry(SinkLedger.FORMAT, epoch + 1, commit, reached, count, replaced, past);
    }

    /** Rebuilds an earlier entry from the history, if the history reaches back that far. */
    Optional<Entry> recall(long earlier) {
      Optional<PastEpoch> found = history.stream().skip(epoch - 1 - earlier).findFirst();
      return found.map(
          past ->
              new Entry(format, earlier, past.commit(), "{}", past.rows(), List.of(), List.of()));
    }
  }

  private final FileStore store;
  private final SinkFiles files;

  BucketLedger(FileStore store, SinkFiles files) {
    this.store = store;
    this.files = files;
  }

  /** Names count down, so that the newest entry is the first to be listed. */
  private String pathOf(long epoch) {
    return String.format(Locale.ROOT, "%s/%019d.json", files.ledgerPath(), Long.MAX_VALUE - epoch);
  }

  private static long epochOf(StoredFile file) {
    return Long.MAX_VALUE - Long.parseUnsignedLong(file.name().replace(".json", ""));
  }

  /** Lists the newest entries, newest first. */
  private List<StoredFile> list(int limit) throws IOException {
    List<StoredFile> found = new ArrayList<>();
    String folder = files.ledgerPath() + "/";
    store.walk(folder, 1, NAME.asMatchPredicate(), file -> found.add(file) && found.size() < limit);
    return found;
  }

  @Override
  public SinkLedger read() {
    return newest().ledger();
  }

  private Entry newest() {
    try {
      // An entry can be pruned between the listing and the read, but only if newer ones exist.
      for (List<StoredFile> before = List.of(); ; ) {
        List<StoredFile> listed = list(1);
        Optional<Entry> entry = listed.isEmpty() ? Optional.of(Entry.NONE) : parse(listed.get(0));
        if (entry.isPresent()) {
          return entry.get();
        } else if (listed.equals(before)) {
          throw new NoSuchFileException(listed.get(0).path());
        }
        before = listed;
      }
    } catch (IOException e) {
      throw FolderLedger.unreadable(files.ledgerPath(), e);
    }
  }

  /** Returns empty if the entry was pruned after it was listed. */
  private Optional<Entry> parse(StoredFile file) {
    try (InputStream in = store.open(file, 0)) {
      return Optional.of(FolderLedger.parse(JSON.readTree(in), file.path(), Entry.class));
    } catch (NoSuchFileException | FileChangedException pruned) {
      return Optional.empty();
    } catch (IOException e) {
      throw FolderLedger.unreadable(files.ledgerPath(), e);
    }
  }

  private Optional<Entry> entryAfter(SinkLoad load) throws IOException {
    return store.stat(pathOf(load.epoch() + 1)).flatMap(this::parse);
  }

  /** Tries to create an entry. Returns that entry, or the one that another run created first. */
  private Optional<Entry> propose(SinkLoad load, Entry entry) throws IOException {
    return store.createIfAbsent(pathOf(entry.epoch()), JSON.writeValueAsBytes(entry))
        ? Optional.of(entry)
        : entryAfter(load);
  }

  @Override
  public RowCounts publish(SinkLoad load, List<StagingReceipt> receipts, String position)
      throws IOException {
    // Listed before the epoch check, so that a paused run never replaces a later commit.
    List<String> replaces = load.empties() ? files.replacedBy(load) : List.of();
    Entry last = newest();
    Optional<Entry> found;
    if (last.epoch() == load.epoch()) {
      files.publish(load, receipts);
      found =
          propose(
              load,
              last.next(load.commit(), position, StagingReceipt.totalRows(receipts), replaces));
    } else {
      found = entryAfter(load);
    }
    return settle(load, found).orElseThrow(SinkLedger::overtaken);
  }

  @Override
  public Optional<RowCounts> abandon(SinkLoad load) throws IOException {
    Entry last = newest();
    Entry unchanged = last.next(last.lastCommit(), last.position(), last.rows(), List.of());
    return settle(load, last.epoch() == load.epoch() ? propose(load, unchanged) : entryAfter(load));
  }

  /** Makes the folder match the entry that decided a load. Any run may repeat this safely. */
  private Optional<RowCounts> settle(SinkLoad load, Optional<Entry> found) throws IOException {
    // Staged files are deleted first, so that a paused run has nothing left to move.
    files.discard(load);
    List<StoredFile> entries = list(KEPT + MAX_PRUNED);
    long newest = entries.isEmpty() ? 0 : epochOf(entries.get(0));
    Optional<Entry> outcome = newest - (load.epoch() + 1) < KEPT ? found : recall(load, found);
    Optional<Entry> own = outcome.filter(entry -> entry.ledger().hasPublished(load));
    if (outcome.isPresent()) {
      files.remove(own.map(Entry::replaces).orElse(List.of(load.commit())));
    }
    prune(entries.stream().filter(entry -> newest - epochOf(entry) >= KEPT).toList());
    return own.map(entry -> entry.ledger().counts());
  }

  /** Finds the outcome of a load whose entry may be pruned. Returns empty if it is too old. */
  private Optional<Entry> recall(SinkLoad load, Optional<Entry> found) {
    Optional<Entry> past = newest().recall(load.epoch() + 1);
    boolean agree =
        past.isPresent()
            && found.isPresent()
            && Objects.equals(past.get().lastCommit(), found.get().lastCommit());
    return agree ? found : past;
  }

  private void prune(List<StoredFile> entries) {
    try {
      store.delete(entries.stream().map(StoredFile::path).toList());
    } catch (IOException | TidemarkException kept) {
      // A retention rule may forbid this. Old entries do no harm, and the next commit tries again.
    }
  }
}
