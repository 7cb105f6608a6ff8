package dev.tidemark.connectors.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.everyItem;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.is;

import dev.tidemark.testing.Folders;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.InboxFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Who may read the files that hold rows. */
@DisabledOnOs(OS.WINDOWS)
class PrivateFilesTest extends InboxFixture {
  private static String modeOf(Path path) {
    try {
      return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> modes(String path, String suffix) {
    return Folders.files(folder.resolve(path), suffix).stream()
        .map(PrivateFilesTest::modeOf)
        .distinct()
        .toList();
  }

  @Test
  void rowsAreTheOwnersAloneUntilTheyArePublished() {
    read("columns: {id: int, v: varchar}, on_bad_row: reject, sync: {mode: incremental}");
    edit(PIPELINE, "duplicates: 'accept'", "duplicates: 'accept', partition_by: ['v']");
    edit(PIPELINE, "'t') }}", "'t') }} ORDER BY id");
    drop("a.csv", 1, "1a", "xb");
    Map<String, String> waiting = new ConcurrentHashMap<>();
    Runnable look =
        () -> {
          for (Path file : Folders.files(folder, ".staged")) {
            waiting.put(file.toString(), modeOf(file));
            Path work = file.resolveSibling("work");
            if (Files.exists(work)) {
              waiting.put(work.toString(), modeOf(work).replace('x', '-'));
            }
          }
        };

    tidemark(new FaultInjector().before("publish dst", 1, look), "run").succeeds();

    assertThat(
        waiting.keySet(),
        hasItems(
            containsString("/scratch/"),
            containsString("/work"),
            containsString("/staging/"),
            containsString("/lake/")));
    assertThat(waiting.values(), everyItem(is("rw-------")));
    assertThat(modes(".tidemark/rejects", ""), contains("rw-------"));
    assertThat(modes("lake", ""), contains(modeOf(folder.resolve(PIPELINE))));
    assertBothHold("1a");
  }
}
