package dev.tidemark.testing;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.io.LocalCopy;
import dev.tidemark.spi.SupportsFileStore;
import dev.tidemark.spi.file.FileStore;
import dev.tidemark.spi.file.StoredFile;
import dev.tidemark.spi.file.UnfinishedFile;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.testing.ConnectorUnderTest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** What every store owes. */
public abstract class FileStoreContract {
  @SuppressWarnings("NullAway.Init") // JUnit sets it.
  @TempDir
  protected Path folder;

  protected FileStore store;

  /** The connection's settings, for an empty root. */
  protected abstract String connection();

  public static FileStore storeOf(Path project, String connection) {
    ConnectorUnderTest specs = new ConnectorUnderTest(project, connection);
    return ((SupportsFileStore) specs.connector()).store(specs.connectionSpec());
  }

  public static Problem failure(Executable work) {
    return assertThrows(TidemarkException.class, work).problem();
  }

  @BeforeEach
  protected void open() {
    store = storeOf(folder, connection());
  }

  protected String path(String name) {
    return FileStore.child(store.root(), name);
  }

  protected StoredFile put(String name, byte[] bytes) throws IOException {
    try (UnfinishedFile file = store.create(path(name))) {
      file.stream().write(bytes);
      assertThat(file.finish(), is((long) bytes.length));
    }
    return store.stat(path(name)).orElseThrow();
  }

  protected byte[] read(StoredFile file, long offset) throws IOException {
    try (InputStream in = store.open(file, offset)) {
      return in.readAllBytes();
    }
  }

  protected List<String> names(String prefix, int depth) throws IOException {
    List<String> found = new ArrayList<>();
    store.list(
        path(prefix),
        depth,
        name -> !name.startsWith("."),
        file -> found.add(file.path().substring(path("").length())));
    return found.stream().sorted().toList();
  }

  @Test
  protected void aListingHonoursItsPrefixDepthAndNames() throws IOException {
    for (String name : List.of("d/a1", "d/b", "d/a2/c", "d/a2/e/f", "d/.hidden/g", "d2/h")) {
      put(name, new byte[0]);
    }
    assertThat(names("d/", FileStore.ANY_DEPTH), contains("d/a1", "d/a2/c", "d/a2/e/f", "d/b"));
    assertThat(names("d/", 1), contains("d/a1", "d/b"));
    assertThat(names("d/a", 2), contains("d/a1", "d/a2/c"));
    assertThat(names("none/", 1), is(empty()));
    assertThat(
        List.of(store.stat(path("d")), store.stat(path("d/a")), store.stat(path("none"))),
        everyItem(is(Optional.empty())));
  }

  @Test
  protected void anAwkwardNameIsListedReadMovedAndDeletedAsItself() throws IOException {
    String name = "k=a%2Fb +&?#'/x y.csv";
    StoredFile file = put(name, new byte[] {1, 2, 3});
    List<StoredFile> listed = new ArrayList<>();
    store.list(path(""), FileStore.ANY_DEPTH, any -> true, listed::add);
    assertThat(listed, contains(file));
    assertThat(read(file, 1), is(new byte[] {2, 3}));
    assertThat(read(file, 3), is(new byte[0]));
    store.move(List.of(new FileStore.Move(file, path("to/" + name))));
    assertThat(names("", FileStore.ANY_DEPTH), contains("to/" + name));
    assertThrows(NoSuchFileException.class, () -> read(file, 0));
    store.delete(List.of(path("to/" + name), path("never")));
    assertThat(names("", FileStore.ANY_DEPTH), is(empty()));
  }

  @Test
  protected void onlyTheFirstCreatorWins() throws IOException {
    assertThat(store.createIfAbsent(path("once"), new byte[] {1}), is(true));
    assertThat(store.createIfAbsent(path("once"), new byte[] {2}), is(false));
    assertThat(read(store.stat(path("once")).orElseThrow(), 0), is(new byte[] {1}));
  }

  @Test
  protected void anUnfinishedFileLeavesNothing() throws IOException {
    try (UnfinishedFile file = store.create(path("half"))) {
      file.stream().write(1);
    }
    assertThat(names("", 1), is(empty()));
  }

  @Test
  protected void aFileOfSeveralPartsArrivesWhole() throws IOException {
    byte[] bytes = new byte[(8 << 20) + 1234];
    new Random(1).nextBytes(bytes);
    store.move(List.of(new FileStore.Move(put("large", bytes), path("moved"))));
    StoredFile moved = store.stat(path("moved")).orElseThrow();
    try (InputStream in = store.open(moved, 5)) {
      assertThat(in.read(), is(bytes[5] & 0xff));
    }
    try (LocalCopy copy = new LocalCopy(store, moved)) {
      copy.fetch(100, bytes.length);
      copy.fetch(0, 100);
      assertThat(Arrays.mismatch(Files.readAllBytes(copy.path()), bytes), is(-1));
    }
  }

  @Test
  protected void aRelativePathMayNotLeaveTheRoot() {
    FileLine place = FileLine.of("here");
    assertThat(store.resolve("a/../b/./c/", place), is(path("b/c")));
    assertThat(store.resolve(path("x"), place), is(path("x")));
    assertThat(
        failure(() -> store.resolve("a/../../b", place)).what(), containsString("leaves the root"));
  }
}
