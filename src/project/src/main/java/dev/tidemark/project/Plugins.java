package dev.tidemark.project;

import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.file.UnfinishedFile;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.Identifiers;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/**
 * The jars of a project's {@code plugins} folder, which share one class loader.
 *
 * <p>A cluster's workers get them through {@code --tempLocation}, which works however the job was
 * submitted. Each jar is stored there under its SHA-256, and a worker checks that before it loads
 * it.
 *
 * @param jars their paths on this machine; or, once they are shipped, their digests
 * @param shippedTo null unless they are shipped
 */
record Plugins(List<String> jars, @Nullable ScratchFolder shippedTo) implements Serializable {
  static final String FOLDER = "plugins";
  static final Plugins NONE = new Plugins(List.of(), null);

  /** A jar is loaded once for each process, because its drivers may not allow a second time. */
  private static final Map<List<String>, Extensions> LOADED = new ConcurrentHashMap<>();

  /** Finds the jars, and refuses a damaged one, which a class loader would skip in silence. */
  static Plugins in(Path project) {
    List<String> jars = new ArrayList<>();
    for (String name : ProjectFolder.list(project, FOLDER, "jar")) {
      try (JarFile jar = new JarFile(project.toAbsolutePath().resolve(name).toFile())) {
        jars.add(jar.getName());
      } catch (IOException e) {
        throw new TidemarkException(
                ErrorCode.UNREADABLE_PROJECT,
                "the plugin is not a readable jar: " + Problem.reason(e),
                FileLine.of(name),
                "copy it again, or remove it")
            .because(e);
      }
    }
    return new Plugins(jars, null);
  }

  /** What these jars offer, together with what Tidemark has itself. */
  Extensions extensions() {
    return jars.isEmpty() ? Extensions.bundled() : LOADED.computeIfAbsent(jars, absent -> load());
  }

  private Extensions load() {
    try {
      List<URL> urls = new ArrayList<>();
      for (String jar : jars) {
        urls.add((shippedTo == null ? Path.of(jar) : download(shippedTo, jar)).toUri().toURL());
      }
      return Extensions.load(
          new URLClassLoader(urls.toArray(URL[]::new), Plugins.class.getClassLoader()));
    } catch (IOException e) {
      throw unshared("a worker cannot load the plugins", e);
    }
  }

  /** Copies the jars to a folder that every worker can read, unless they are there already. */
  Plugins shipTo(ScratchFolder folder) {
    FileStore store = folder.store();
    List<String> digests = new ArrayList<>();
    try {
      for (String jar : jars) {
        byte[] bytes = Files.readAllBytes(Path.of(jar));
        String digest = digest(bytes);
        digests.add(digest);
        String path = pathOf(folder, digest);
        if (store.stat(path).filter(file -> file.size() == bytes.length).isEmpty()) {
          String draft = path + "." + UUID.randomUUID();
          try (UnfinishedFile file = store.create(draft)) {
            file.stream().write(bytes);
            file.finish();
          }
          store.move(List.of(new FileStore.Move(store.stat(draft).orElseThrow(), path)));
        }
      }
    } catch (IOException e) {
      throw unshared("cannot copy the plugins to " + folder.folder(), e);
    }
    return new Plugins(digests, folder);
  }

  private static Path download(ScratchFolder folder, String digest) throws IOException {
    String path = pathOf(folder, digest);
    StoredFile file = folder.store().stat(path).orElseThrow(() -> new NoSuchFileException(path));
    try (InputStream in = folder.store().open(file, 0)) {
      byte[] bytes = in.readAllBytes();
      if (!digest(bytes).equals(digest)) {
        throw new IOException(path + " was changed, so delete it");
      }
      Path copy = Files.createTempFile("tidemark-plugin", ".jar");
      copy.toFile().deleteOnExit();
      return Files.write(copy, bytes);
    }
  }

  private static String pathOf(ScratchFolder folder, String digest) {
    return FileStore.child(folder.folder(), digest + ".jar");
  }

  private static String digest(byte[] bytes) {
    return HexFormat.of().formatHex(Identifiers.sha256().digest(bytes));
  }

  private static TidemarkException unshared(String what, IOException cause) {
    return new TidemarkException(
            ErrorCode.OUT_OF_REACH,
            what + ": " + Problem.reason(cause),
            "check that the launcher and every worker may use --tempLocation, then run again")
        .because(cause);
  }
}
