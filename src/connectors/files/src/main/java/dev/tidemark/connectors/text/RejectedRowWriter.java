package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.io.LocalFileStore;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.file.UnfinishedFile;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Saves the bad rows of one piece of a file, as one JSON object per line. The saved file's name has
 * a hash of its contents, so a repeated read adds no duplicates and overwrites no other rows.
 */
final class RejectedRowWriter implements Closeable {
  private static final int NAME_CHARACTERS = 50;

  private final TextFile file;
  private final FileStore store;
  private final String folder;
  private final String staged;
  private final UnfinishedFile saved;
  private final DigestOutputStream out;
  private final Problem first;
  private long count;

  RejectedRowWriter(TextFile file, BadRowException firstBadRow) {
    this.file = file;
    first = firstBadRow.problemIn(file);
    Optional<String> configured = file.options().find(TextOptions.REJECT_PATH);
    Path project = Path.of(file.read().connection().directory());
    store = configured.isPresent() ? file.store() : new LocalFileStore(project, project);
    String path = configured.orElse(".tidemark/rejects/" + safe(file.read().key().toString()));
    folder = store.resolve(path, file.options().placeOf(TextOptions.REJECT_PATH));
    staged = FileStore.child(folder, "." + UUID.randomUUID() + ".staged");
    try {
      saved = store.create(staged);
      out =
          new DigestOutputStream(
              new BufferedOutputStream(saved.stream()), MessageDigest.getInstance("SHA-256"));
    } catch (IOException e) {
      throw failed(e);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String safe(String name) {
    String plain = name.replaceAll("^\\.|[^A-Za-z0-9_.-]", "_");
    return plain.substring(0, Math.min(plain.length(), NAME_CHARACTERS));
  }

  void add(BadRowException bad, String text) {
    ObjectNode entry = TextDialect.JSON.createObjectNode();
    entry.put("file", file.name()).put("line", bad.line()).put("column", bad.column());
    entry.put("reason", bad.getMessage()).put("row", text);
    try {
      out.write((entry + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw failed(e);
    }
    count++;
  }

  /** Makes the saved rows durable and visible, and returns the warning about them. */
  CountedWarning finish() {
    String digest = HexFormat.of().formatHex(out.getMessageDigest().digest(), 0, 8);
    String path =
        FileStore.child(
            folder, safe(file.stored().name()) + "-" + digest + TextOptions.REJECTS_SUFFIX);
    try {
      out.flush();
      saved.finish();
      if (store.stat(path).isPresent()) {
        store.delete(List.of(staged));
      } else {
        StoredFile whole = store.stat(staged).orElseThrow(() -> new NoSuchFileException(staged));
        store.move(List.of(new FileStore.Move(whole, path)));
      }
    } catch (IOException e) {
      throw failed(e);
    }
    String what =
        file.read().key() + ": set " + CountedWarning.COUNT + " aside in " + store.nameOf(folder);
    String fix = "see the reason for each row there; for this row, " + first.what();
    Problem warning = new Problem(ErrorCode.ROWS_REJECTED, what, first.place(), fix);
    return new CountedWarning(warning, "bad row", count);
  }

  private TidemarkException failed(IOException e) {
    String what = "cannot save the bad rows of " + file.name() + " in " + store.nameOf(folder);
    return new TidemarkException(
            ErrorCode.WRITE_FAILED,
            what + ": " + Problem.reason(e),
            file.options().placeOf(TextOptions.REJECT_PATH),
            "set 'reject_path' to a folder that may be written")
        .because(e);
  }

  @Override
  public void close() throws IOException {
    saved.close();
  }
}
