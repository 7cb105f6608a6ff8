package dev.tidemark.connectors.postgres.endtoend;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.project.Extensions;
import dev.tidemark.project.ProjectLoader;
import dev.tidemark.state.StateJson;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.PostgresDb;
import dev.tidemark.testing.PostgresServer;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.ProjectFixture;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The templates, the editor's schema and the password file of a PostgreSQL project. */
class GeneratedFilesTest extends ProjectFixture {

  private PostgresDb fillIn(String template) {
    PostgresDb db = PostgresServer.shared().newDatabase();
    db.sql()
        .execute(
            "CREATE TABLE orders (id int PRIMARY KEY, updated_at timestamptz)",
            "INSERT INTO orders VALUES (1, '2024-01-01')");
    Folders.delete(folder);
    tidemark("init", "--template", template).succeeds();
    String yaml = Folders.read(folder.resolve("connections.yml"));
    write(
        "connections.yml",
        yaml.replace("localhost", "127.0.0.1\n  port: " + db.port())
            .replaceAll("database: \\w+", "database: " + db.name())
            .replaceAll("user: \\w+", "user: postgres")
            .replaceAll("\\w+_PASSWORD", "TIDEMARK_TEST_PASSWORD"));
    return db;
  }

  @Test
  void thePostgresTemplateWorksOnceItsServersAreFilledIn() {
    PostgresDb db = fillIn("postgres");

    run().warns("TM506", "CREATE INDEX");

    assertThat(db.sql().rows("SELECT id FROM mirror.orders"), contains("1"));
  }

  @Test
  void theCdcTemplateKeepsAMirrorAndAHistory() {
    PostgresDb db = fillIn("cdc");
    tidemark("cdc", "setup").succeeds();
    run();
    db.sql().execute("UPDATE orders SET id = 2");

    run().quietly();

    tidemark("cdc", "drop", "app.public.orders", "--yes").succeeds();
    Sql warehouse = Sql.duckdb(folder.resolve("out/warehouse.duckdb"));
    assertThat(warehouse.rows("SELECT id FROM orders"), contains("2"));
    assertThat(
        warehouse.rows("SELECT id, is_current FROM order_history ORDER BY id"),
        contains("1|false", "2|true"));
  }

  @Test
  void theSchemasHaveEachConnectorsOwnKeys() {
    tidemark("schema").succeeds();

    JsonNode postgres =
        StateJson.read(Folders.read(folder.resolve("schemas/connections.json")), JsonNode.class, "")
            .at("/additionalProperties/allOf")
            .findParents("if")
            .stream()
            .filter(each -> each.at("/if/properties/connector/const").asText().equals("postgres"))
            .findFirst()
            .orElseThrow();

    assertThat(
        postgres.at("/if/properties/connector/const").asText() + postgres.at("/then/required"),
        is("postgres[\"host\",\"database\"]"));
    assertThat(
        postgres
            .at(
                "/then/properties/entities/additionalProperties/properties/read/properties/sync/properties/mode/anyOf/0/enum")
            .toString(),
        is("[\"full\",\"incremental\",\"cdc\",\"auto\"]"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void aPasswordFileMayHaveAByteOrderMarkAndCrLf(String charset) throws IOException {
    write("keys/new.txt", "");
    Files.write(folder.resolve("keys/new.txt"), "\uFEFFpäss \r\n".getBytes(charset));
    write(
        "connections.yml",
        "db: {connector: postgres, host: 127.0.0.1, database: d, password_file: keys\\new.txt}");
    assertThat(
        ProjectLoader.loadConnection(folder, "db", Extensions.bundled()).password().reveal(),
        is("päss "));
  }
}
