package dev.tidemark.direct;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;

import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.Sink;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.testing.DownloadedJars;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import dev.tidemark.testing.cli.FaultInjector;
import dev.tidemark.testing.cli.ProjectFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The example connector, as a jar that is not on the class path. */
class PluginsTest extends ProjectFixture {
  private static final String SERVICES = "META-INF/services/dev.tidemark.spi.ConnectorFactory";

  private Sql database;

  @BeforeEach
  void writeProject() {
    database = Sql.sqlite(folder.resolve("app.db"));
    database.execute(
        "CREATE TABLE t (id integer PRIMARY KEY, v text)",
        "INSERT INTO t VALUES (1, 'a'), (2, NULL)");
    write(
        "connections.yml",
        "app: {connector: sqlite, path: app.db}\ntext: {connector: textfolder, root: text}");
    write(
        "pipelines/out.sql",
        "INSERT INTO {{ sink('text', 'log', duplicates: 'accept') }} FROM {{ source('app', 't',"
            + " sync: {mode: 'incremental', cursor: 'id'}) }}");
    write(
        "pipelines/back.sql",
        "INSERT INTO {{ sink('app', 'copy', duplicates: 'accept') }} FROM {{ source('text', 'log',"
            + " sync: {mode: 'incremental', cursor: 'id'}) }}");
  }

  private void writeJar(String name, String connectorClass) throws IOException {
    Files.createDirectories(folder.resolve("plugins"));
    try (JarOutputStream jar =
        new JarOutputStream(Files.newOutputStream(folder.resolve("plugins").resolve(name)))) {
      jar.putNextEntry(new JarEntry(SERVICES));
      jar.write(connectorClass.getBytes(UTF_8));
    }
  }

  @Test
  void aPluginIsASourceAndASinkThatRecoversFromACrash() {
    tidemark("validate").fails(2, "TM108", "unknown connector 'textfolder'");
    DownloadedJars.addExampleConnector(folder);

    run().prints("text.log: 2 read, 2 inserted", "app.copy: 2 read, 2 inserted");
    database.execute("INSERT INTO t VALUES (3, 'c')");
    crash(new FaultInjector().killedAfter("publish text", 1));
    run().warns("TM505");

    assertThat(database.rows("SELECT * FROM copy ORDER BY id"), contains("1|a", "2|NULL", "3|c"));
  }

  @Test
  void aPluginsSettingsAndCapabilitiesAreChecked() {
    DownloadedJars.addExampleConnector(folder);
    tidemark("schema").succeeds();
    assertThat(
        Folders.read(folder.resolve("schemas/connections.json")),
        containsString("one folder for each table"));

    edit("pipelines/out.sql", "duplicates: 'accept'", "strategy: 'merge'");
    tidemark("validate").fails(2, "TM112", "the connector 'textfolder' cannot be merged into");
    edit("connections.yml", "root:", "rot:");
    tidemark("validate").fails(2, "TM103", "did you mean 'root'?");
  }

  @Test
  void aJarThatCannotBeLoadedIsNamed() throws IOException {
    write("plugins/half.jar", "PK");
    tidemark("run").fails(2, "TM101", "not a readable jar", "plugins/half.jar");

    Folders.delete(folder.resolve("plugins"));
    writeJar("empty.jar", "com.example.Missing");
    tidemark("run").fails(2, "TM101", "a plugin cannot be loaded", "com.example.Missing");
  }

  @Test
  void aPluginCannotTakeTheNameOfAnotherConnector() throws IOException {
    writeJar("twin.jar", Twin.class.getName());
    tidemark("run").fails(2, "TM109", "have the name 'localfiles'");
  }

  /** A connector with the name of a bundled one. */
  public static final class Twin implements ConnectorFactory {
    @Override
    public String name() {
      return "localfiles";
    }

    @Override
    public Set<Capability> capabilities() {
      return Set.of();
    }

    @Override
    public List<Option<?>> connectionOptions() {
      return List.of();
    }

    @Override
    public Source source(ReadSpec read) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Sink sink(WriteSpec write) {
      throw new UnsupportedOperationException();
    }
  }
}
