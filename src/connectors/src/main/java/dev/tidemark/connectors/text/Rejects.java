package dev.tidemark.connectors.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.connectors.store.LocalStore;
import dev.tidemark.connectors.store.NewFile;
import dev.tidemark.connectors.store.Store;
import dev.tidemark.connectors.store.StoredFile;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.problem.Code;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.Remark;
import dev.tidemark.core.problem.TidemarkException;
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
 * Saves the bad rows of one piece of a file, as one JSON object a line. The saved file is named for
 * its contents, so reading the piece again adds nothing, and a new version of it replaces nothing.
 */
final class Rejects implements Closeable {
  private static final int NAME_CHARACTERS = 50;

  private final TextFile file;
  private final Store store;
  private final String folder;
  private final String staged;
  private final NewFile saved;
  private final DigestOutputStream out;
  private final Problem first;
  private long count;

  private Rejects(TextFile file, Store store, String folder, Problem first) throws IOException {
    this.file = file;
    this.store = store;
    this.folder = folder;
    this.first = first;
    staged = Store.child(folder, "." + UUID.randomUUID() + ".staged");
    saved = store.create(staged);
    try {
      out =
          new DigestOutputStream(
              new BufferedOutputStream(saved.stream()), MessageDigest.getInstance("SHA-256"));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  static Rejects start(TextFile file, BadRow first) {
    Options options = file.options();
    Optional<String> given = options.find(TextOptions.REJECT_PATH);
    Path project = Path.of(file.read().connection().directory());
    Store store = given.isPresent() ? file.store() : new LocalStore(project, project);
    String folder =
        store.resolve(
            given.orElse(".tidemark/rejects/" + safe(file.read().key().toString())),
            options.placeOf(TextOptions.REJECT_PATH));
    try {
      return new Rejects(file, store, folder, first.in(file));
    } catch (IOException e) {
      throw failed(file, store.nameOf(folder), e);
    }
  }

  private static String safe(String name) {
    String plain = name.replaceAll("^\\.|[^A-Za-z0-9_.-]", "_");
    return plain.substring(0, Math.min(plain.length(), NAME_CHARACTERS));
  }

  void add(BadRow bad, String written) {
    ObjectNode entry =
        Spelling.JSON
            .createObjectNode()
            .put("file", file.name())
            .put("line", bad.line())
            .put("column", bad.column())
            .put("reason", bad.getMessage())
            .put("row", written);
    try {
      out.write((entry + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw failed(file, store.nameOf(folder), e);
    }
    count++;
  }

  /** Makes the rows durable and visible, and says so. */
  Remark finish() {
    String digest = HexFormat.of().formatHex(out.getMessageDigest().digest(), 0, 8);
    String path =
        Store.child(folder, safe(file.stored().name()) + "-" + digest + TextOptions.REJECTS_SUFFIX);
    try {
      out.flush();
      saved.finish();
      if (store.stat(path).isPresent()) {
        store.delete(List.of(staged));
      } else {
        StoredFile whole = store.stat(staged).orElseThrow(() -> new NoSuchFileException(staged));
        store.move(List.of(new Store.Move(whole, path)));
      }
    } catch (IOException e) {
      throw failed(file, store.nameOf(folder), e);
    }
    return new Remark(
        new Problem(
            Code.ROWS_REJECTED,
            file.read().key() + ": set " + Remark.COUNT + " aside in " + store.nameOf(folder),
            first.place(),
            "see each one's reason there; in this one, " + first.what()),
        "bad row",
        count);
  }

  private static TidemarkException failed(TextFile file, String folder, IOException e) {
    return new TidemarkException(
            Code.WRITE_FAILED,
            "cannot save the bad rows of "
                + file.name()
                + " in "
                + folder
                + ": "
                + Problem.reason(e),
            file.options().placeOf(TextOptions.REJECT_PATH),
            "set 'reject_path' to a folder that may be written")
        .because(e);
  }

  @Override
  public void close() throws IOException {
    saved.close();
  }
}
