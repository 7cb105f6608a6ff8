package dev.tidemark.connectors.files;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.connectors.store.Store;
import dev.tidemark.connectors.store.StoredFile;
import dev.tidemark.core.connector.Counts;
import dev.tidemark.core.connector.Ledger;
import dev.tidemark.core.connector.Load;
import dev.tidemark.core.connector.Receipt;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The ledger of a folder in an object store, which has no locks. Each epoch is an object that is
 * created once and never changed, so the entry after a load's epoch says for ever what became of
 * that load.
 */
final class Journal implements Commits {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern NAME = Pattern.compile("\\d{19}\\.json");

  /**
   * One epoch.
   *
   * @param replaces the commits whose files this one removes
   */
  private record Entry(
      int format,
      long epoch,
      @Nullable String lastCommit,
      String position,
      long rows,
      List<String> replaces) {
    Ledger ledger() {
      return new Ledger(epoch, lastCommit, position, new Counts(rows, 0, 0, 0));
    }
  }

  private final Store store;
  private final SinkFiles files;

  Journal(Store store, SinkFiles files) {
    this.store = store;
    this.files = files;
  }

  /** Names count down, so that the newest entry is the first to be listed. */
  private String pathOf(long epoch) {
    return String.format(Locale.ROOT, "%s/%019d.json", files.ledgerPath(), Long.MAX_VALUE - epoch);
  }

  @Override
  public Ledger read() {
    List<StoredFile> newest = new ArrayList<>();
    try {
      store.walk(
          files.ledgerPath() + "/",
          1,
          NAME.asMatchPredicate(),
          file -> {
            newest.add(file);
            return false;
          });
    } catch (IOException e) {
      throw Commits.unreadable(files.ledgerPath(), e);
    }
    return newest.isEmpty() ? Ledger.EMPTY : parse(newest.get(0)).ledger();
  }

  private Entry parse(StoredFile file) {
    try (InputStream in = store.open(file, 0)) {
      JsonNode tree = JSON.readTree(in);
      if (!tree.has("format")) {
        throw new IOException("it is not a ledger");
      }
      Ledger.requireFormat(tree.path("format").asLong(), file.path());
      return JSON.treeToValue(tree, Entry.class);
    } catch (IOException e) {
      throw Commits.unreadable(file.path(), e);
    }
  }

  private Optional<Entry> fateOf(Load load) throws IOException {
    return store.stat(pathOf(load.epoch() + 1)).map(this::parse);
  }

  /** Gives the entry that stands, which is this one unless another was there first. */
  private Entry propose(Entry entry) throws IOException {
    String path = pathOf(entry.epoch());
    return store.createIfAbsent(path, JSON.writeValueAsBytes(entry))
        ? entry
        : parse(store.stat(path).orElseThrow(() -> new NoSuchFileException(path)));
  }

  @Override
  public Counts publish(Load load, List<Receipt> receipts, String position) throws IOException {
    // Listed before the epoch is checked, so that a paused run cannot count a later commit among
    // them.
    List<String> replaces =
        load.empties()
            ? files.byCommit().keySet().stream()
                .filter(commit -> !commit.equals(load.commit()))
                .sorted()
                .toList()
            : List.of();
    Ledger ledger = read();
    Optional<Entry> fate;
    if (ledger.epoch() == load.epoch()) {
      files.publish(load, receipts);
      fate =
          Optional.of(
              propose(
                  new Entry(
                      Ledger.FORMAT,
                      load.epoch() + 1,
                      load.commit(),
                      position,
                      Receipt.totalRows(receipts),
                      replaces)));
    } else {
      fate = fateOf(load);
    }
    return settle(load, fate).orElseThrow(Ledger::overtaken);
  }

  @Override
  public Optional<Counts> abandon(Load load) throws IOException {
    Ledger ledger = read();
    return settle(
        load,
        ledger.epoch() == load.epoch()
            ? Optional.of(
                propose(
                    new Entry(
                        Ledger.FORMAT,
                        load.epoch() + 1,
                        ledger.lastCommit(),
                        ledger.position(),
                        ledger.counts().inserted(),
                        List.of())))
            : fateOf(load));
  }

  /** Makes the folder agree with the entry that decided a load. Any run may do so, at any time. */
  private Optional<Counts> settle(Load load, Optional<Entry> fate) throws IOException {
    // First, so that a paused run has nothing left to move.
    files.discard(load);
    if (fate.isEmpty()) {
      return Optional.empty();
    }
    Entry entry = fate.get();
    if (!entry.ledger().holds(load)) {
      files.remove(load.commit()::equals);
      return Optional.empty();
    }
    if (!entry.replaces().isEmpty()) {
      files.remove(Set.copyOf(entry.replaces())::contains);
    }
    return Optional.of(entry.ledger().counts());
  }
}
