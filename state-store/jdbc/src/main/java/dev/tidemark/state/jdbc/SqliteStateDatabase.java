package dev.tidemark.state.jdbc;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** The SQLite file. It is created atomically, so a file without our tables is damaged. */
final class SqliteStateDatabase extends StateDatabase {
  private static final int BUSY_MILLIS = 30_000;

  /** SQLite's codes for a missing table, a corrupt file, and a file that is not a database. */
  private static final Set<Integer> DAMAGE = Set.of(1, 11, 26);

  /** The threads of one process take turns here, because SQLite would make them sleep and retry. */
  private static final Map<Path, Object> LOCKS = new ConcurrentHashMap<>();

  private final Path folder;
  private final Path path;
  private final String project;
  private @Nullable Connection connection;

  SqliteStateDatabase(Path folder, String project) {
    super(StateTables.unbounded("tidemark_"));
    this.folder = folder;
    this.project = project;
    path = folder.resolve("state.db");
  }

  @Override
  <T> Optional<T> read(Work<T> work) {
    return isAbsent() ? Optional.empty() : Optional.of(attempt(work));
  }

  @Override
  <T> T write(Work<T> work) {
    if (isAbsent()) {
      createFile();
    }
    return attempt(
        open -> {
          run(open, "BEGIN IMMEDIATE");
          T result = work.run(open);
          run(open, "COMMIT");
          return result;
        });
  }

  private boolean isAbsent() {
    return connection == null && Files.notExists(path, LinkOption.NOFOLLOW_LINKS);
  }

  /** After a failure the connection is closed, which rolls its transaction back. */
  private <T> T attempt(Work<T> work) {
    synchronized (LOCKS.computeIfAbsent(path, absent -> new Object())) {
      return attemptAlone(work);
    }
  }

  private <T> T attemptAlone(Work<T> work) {
    try {
      Connection open = connection;
      if (open == null) {
        open = connect(path);
        connection = open;
        requireOurs(tables().requireFormat(open, path.toString()));
      }
      return work.run(open);
    } catch (SQLException | RuntimeException e) {
      close();
      throw e instanceof RuntimeException own ? own : failed(e);
    }
  }

  private void requireOurs(String owner) {
    if (!owner.equals(project)) {
      String projects = Problem.quote(owner) + ", not of " + Problem.quote(project);
      String what = path + " holds the state of the project " + projects;
      String rename = "set 'name: " + owner + "' in project.yml";
      String fix = rename + ", or delete the file to load everything again under the new name";
      throw new TidemarkException(ErrorCode.UNREADABLE_STATE, what, fix);
    }
  }

  private static Connection connect(Path file) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout(BUSY_MILLIS);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    config.setGetGeneratedKeys(false);
    return config.createConnection("jdbc:sqlite:" + file.toUri());
  }

  private void createFile() {
    try {
      // A lease on the empty key keeps two first runs from both creating the file.
      StateStore.Lease turn = FileLease.await(folder.resolve("leases"), "");
      try (turn) {
        if (Files.notExists(path)) {
          Path draft = folder.resolve("state.db.new");
          for (String leftover :
              List.of("state.db.new", "state.db.new-journal", "state.db-journal")) {
            Files.deleteIfExists(folder.resolve(leftover));
          }
          try (Connection fresh = connect(draft)) {
            run(fresh, "BEGIN");
            tables().create(fresh, project, "");
            run(fresh, "COMMIT");
          }
          Files.writeString(folder.resolve(".gitignore"), "*\n");
          Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
        }
      }
    } catch (IOException | SQLException e) {
      throw failed(e);
    }
  }

  @Override
  StateStore.Lease lease(String key, String holder) {
    return FileLease.take(folder.resolve("leases"), key, holder);
  }

  private TidemarkException failed(Exception e) {
    if (e instanceof SQLException sql && DAMAGE.contains(sql.getErrorCode() & 0xFF)) {
      return StateJson.damaged(path.toString()).because(e);
    }
    String reason =
        e instanceof IOException io
            ? Problem.reason(io)
            : String.valueOf(e.getMessage())
                .replaceFirst("(?s)^\\[SQLITE_\\w+] [^(]*\\((.*)\\)$", "$1");
    return new TidemarkException(
            ErrorCode.UNREADABLE_STATE,
            "cannot use the state in " + path + ": " + reason,
            "check the disk's free space and the file's permissions, then run again")
        .because(e);
  }

  @Override
  public void close() {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      throw failed(e);
    } finally {
      connection = null;
    }
  }
}
