package dev.tidemark.state.jdbc;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.StateJson;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.WatermarkChange;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps state in SQL tables named {@code tidemark_...}. Only a write creates the tables. */
public final class JdbcStateStore implements StateStore {
  private final StateDatabase database;
  private final String project;

  JdbcStateStore(StateDatabase database, String project) {
    this.database = database;
    this.project = project;
  }

  /** Opens the state in the project's {@code .tidemark/state.db}. */
  public static StateStore sqlite(Path projectDirectory, String project) {
    return new JdbcStateStore(
        new SqliteStateDatabase(projectDirectory.resolve(".tidemark"), project), project);
  }

  private EntityStateRows rows(String table, String key) {
    return new EntityStateRows(database.tables(), table, project, key);
  }

  private Stream<List<String>> query(StateDatabase.Work<List<List<String>>> work) {
    return database.read(work).orElse(List.of()).stream();
  }

  @Override
  public EntityState read(String key) {
    return database.read(connection -> read(connection, key)).orElse(EntityState.absent(key));
  }

  private EntityState read(Connection connection, String key) throws SQLException {
    return rows("state", key).select(connection, "record", "").stream()
        .map(row -> StateJson.readState(row.get(0), key))
        .findFirst()
        .orElse(EntityState.absent(key));
  }

  @Override
  public List<EntityState> list() {
    StateTables tables = database.tables();
    String sql = "SELECT \"key\", record FROM " + tables.table("state") + " WHERE project = ?";
    return query(connection -> StateDatabase.run(connection, sql, tables.stored(project)))
        .map(row -> readListed(row.get(0), row.get(1)))
        .sorted(Comparator.comparing(EntityState::key))
        .toList();
  }

  /** A long key is stored in a short form, so the whole key is taken from the record. */
  private EntityState readListed(String storedKey, String json) {
    String key =
        StateJson.read(json, JsonNode.class, "the state of " + storedKey).path("key").asText();
    return StateJson.readState(
        json, database.tables().stored(key).equals(storedKey) ? key : storedKey);
  }

  @Override
  public String chunk(String key, String id) {
    EntityStateRows chunks = rows("chunks", key);
    Stream<List<String>> parts =
        query(
            connection ->
                chunks.select(connection, "contents", " AND id LIKE ? ORDER BY id", id + "%"));
    return StateJson.requireIntact(parts.map(row -> row.get(0)).collect(joining()), id, key);
  }

  @Override
  public boolean compareAndSet(List<Update> updates) {
    AtomicBoolean sent = new AtomicBoolean();
    return database.write(
        connection -> {
          boolean ours = sent.get();
          boolean current = true;
          for (Update update : updates) {
            EntityState stored = read(connection, update.next().key());
            ours &= stored.equals(update.next());
            current &= stored.version() == update.next().version() - 1;
          }
          if (!current) {
            // An earlier attempt may have committed just before its connection was lost.
            return ours;
          }
          for (Update update : updates) {
            apply(connection, update);
          }
          sent.set(true);
          return true;
        });
  }

  private void apply(Connection connection, Update update) throws SQLException {
    EntityState next = update.next();
    EntityStateRows state = rows("state", next.key());
    if (next.version() == 1) {
      state.insert(connection, StateJson.write(next));
    } else {
      state.update(connection, "record", StateJson.write(next), "");
    }
    syncChunks(connection, update);
    if (update.change() != null) {
      // A record that was deleted by hand starts again at version 1.
      String change = StateJson.write(update.change());
      rows("history", next.key()).put(connection, "version", next.version(), "\"change\"", change);
    }
  }

  /** A chunk's first part has the chunk's id. Later parts add a dot and their number to it. */
  private void syncChunks(Connection connection, Update update) throws SQLException {
    EntityStateRows chunks = rows("chunks", update.next().key());
    Set<String> referenced = Set.copyOf(update.next().chunks());
    Set<String> stored = new HashSet<>();
    for (List<String> row : chunks.select(connection, "id", "")) {
      String id = row.get(0).replaceFirst("\\..*", "");
      stored.add(id);
      if (!referenced.contains(id)) {
        chunks.delete(connection, " AND id = ?", row.get(0));
      }
    }
    for (Map.Entry<String, String> chunk : update.chunks().entrySet()) {
      if (referenced.contains(chunk.getKey()) && !stored.contains(chunk.getKey())) {
        List<String> parts = database.tables().parts(chunk.getValue());
        for (int i = 0; i < parts.size(); i++) {
          String suffix = i == 0 ? "" : String.format(Locale.ROOT, ".%05d", i);
          chunks.insert(connection, chunk.getKey() + suffix, parts.get(i));
        }
      }
    }
  }

  @Override
  public List<WatermarkChange> history(String key) {
    return query(
            connection ->
                rows("history", key).select(connection, "\"change\"", " ORDER BY version"))
        .map(row -> StateJson.readChange(row.get(0), key))
        .toList();
  }

  @Override
  public Lease lease(String key, String holder) {
    return database.lease(key, holder);
  }

  @Override
  public void putNote(String key, String name, String text) {
    database.write(
        connection -> {
          rows("notes", key).put(connection, "name", name, "\"text\"", text);
          return true;
        });
  }

  @Override
  public Map<String, String> notes(String key) {
    return query(connection -> rows("notes", key).select(connection, "name, \"text\"", ""))
        .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));
  }

  @Override
  public void deleteNotes(String key) {
    database.read(connection -> rows("notes", key).delete(connection, ""));
  }

  @Override
  public void close() {
    database.close();
  }
}
