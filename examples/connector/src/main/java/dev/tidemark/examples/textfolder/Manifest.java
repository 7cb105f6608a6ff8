package dev.tidemark.examples.textfolder;

import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.type.Column;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.spi.type.TypeNames;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;

/**
 * One version of a table: its ledger, its columns and the files that hold its rows.
 *
 * <p>Each epoch has one manifest, which only one writer can create. That single step both publishes
 * the rows and records the commit, and a run that is late finds its epoch taken.
 */
record Manifest(SinkLedger ledger, Schema columns, List<String> files) {
  /** The newest manifest of a table, which is an empty one if nothing was ever written. */
  static Manifest latest(Path table) throws IOException {
    long epoch = 0;
    while (Files.exists(path(table, epoch + 1))) {
      epoch++;
    }
    if (epoch == 0) {
      return new Manifest(SinkLedger.EMPTY, Schema.of(), List.of());
    }
    Properties stored = new Properties();
    try (InputStream in = Files.newInputStream(path(table, epoch))) {
      stored.load(in);
    }
    List<Column> columns = new ArrayList<>();
    for (int i = 0; stored.containsKey("name." + i); i++) {
      String type = stored.getProperty("type." + i);
      columns.add(Column.of(stored.getProperty("name." + i), TypeNames.parse(type).orElseThrow()));
    }
    RowCounts counts = new RowCounts(Long.parseLong(stored.getProperty("inserted")), 0, 0, 0);
    return new Manifest(
        new SinkLedger(epoch, stored.getProperty("commit"), stored.getProperty("position"), counts),
        new Schema(columns),
        stored.getProperty("files").lines().toList());
  }

  /** Stores this manifest. Returns false, and changes nothing, if its epoch has one already. */
  boolean create(Path table) throws IOException {
    Properties stored = new Properties();
    if (ledger.lastCommit() != null) {
      stored.setProperty("commit", ledger.lastCommit());
    }
    stored.setProperty("position", ledger.position());
    stored.setProperty("inserted", Long.toString(ledger.counts().inserted()));
    stored.setProperty("files", String.join("\n", files));
    for (int i = 0; i < columns.size(); i++) {
      stored.setProperty("name." + i, columns.get(i).name());
      stored.setProperty("type." + i, TypeNames.exact(columns.get(i).type()));
    }
    Path draft = Files.createDirectories(table).resolve(UUID.randomUUID() + ".draft");
    try {
      try (OutputStream out =
          Files.newOutputStream(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC)) {
        stored.store(out, null);
      }
      // Unlike a rename, a link fails if its name is taken.
      Files.createLink(path(table, ledger.epoch()), draft);
      return true;
    } catch (FileAlreadyExistsException taken) {
      return false;
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static Path path(Path table, long epoch) {
    return table.resolve(epoch + ".manifest");
  }
}
