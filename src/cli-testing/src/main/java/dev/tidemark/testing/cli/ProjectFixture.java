package dev.tidemark.testing.cli;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.cli.Cli;
import dev.tidemark.cli.CommandContext;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.pipelines.runner.DirectRunnerAdapter;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.state.StateJson;
import dev.tidemark.testing.Folders;
import dev.tidemark.testing.Sql;
import java.io.BufferedReader;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** A project in a temporary folder, and the command line to drive it with. */
public abstract class ProjectFixture {
  @TempDir protected Path folder;

  protected RunnerAdapter runner() {
    return new RunnerAdapter() {
      @Override
      public String name() {
        return "direct";
      }

      @Override
      public Session open(List<String> arguments, int threads) {
        return new DirectRunnerAdapter(true)
            .open(
                isParallel() || !arguments.isEmpty() ? arguments : List.of("--targetParallelism=1"),
                threads);
      }
    };
  }

  /**
   * Whether splits really run at once. The runner's idle threads spin, which slows every test
   * beside this one.
   */
  protected boolean isParallel() {
    return false;
  }

  protected void write(String file, String text) {
    Folders.write(folder.resolve(file), text);
  }

  protected void edit(String file, String from, String to) {
    String text = Folders.read(folder.resolve(file));
    assertThat(text, containsString(from));
    write(file, text.replace(from, to));
  }

  protected Result tidemark(String... arguments) {
    return tidemark(new FaultInjector(), arguments);
  }

  protected Result tidemark(FaultInjector faults, String... arguments) {
    return answering(null, faults, arguments);
  }

  /** With an answer, the command is on a terminal. */
  protected Result answering(String answer, FaultInjector faults, String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Terminal terminal =
        new Terminal(
            new BufferedReader(new StringReader(answer + "\n")),
            new PrintWriter(out),
            new PrintWriter(err),
            answer != null,
            answer != null);
    List<String> line = new ArrayList<>(List.of(arguments));
    line.addAll(
        line.contains("--") ? line.indexOf("--") : line.size(),
        List.of("--project", folder.toString()));
    int exit =
        Cli.run(
            new CommandContext(runner(), terminal, faults::around, faults::isCancelled),
            line.toArray(String[]::new));
    return new Result(exit, out.toString(), err.toString());
  }

  /** A run that must succeed. */
  protected Result run(String... arguments) {
    return tidemark(Stream.concat(Stream.of("run"), Stream.of(arguments)).toArray(String[]::new))
        .succeeds();
  }

  /** A run that the faults must end. */
  protected void crash(FaultInjector faults, String... arguments) {
    Result result =
        tidemark(
            faults, Stream.concat(Stream.of("run"), Stream.of(arguments)).toArray(String[]::new));
    assertThat(result.toString(), faults.allFired(), is(true));
    assertThat(result.toString(), result.exit(), is(not(0)));
  }

  /** The one watermark of the project, or "none". */
  protected String watermark() {
    return StateJson.read(tidemark("state", "show", "--json").succeeds().out(), JsonNode.class, "")
        .path(0)
        .path("value")
        .asText("none");
  }

  /** Queries the Parquet files under a folder as the table {@code files}. */
  protected List<String> parquet(String path, String query) {
    return Folders.files(folder.resolve(path), ".parquet").isEmpty()
        ? List.of()
        : Sql.duckdb()
            .rows("WITH files AS (FROM '" + folder.resolve(path) + "/**/*.parquet') " + query);
  }

  /** Each file under a folder, with when it was last written. */
  protected List<String> listing(String path) {
    return Folders.files(folder.resolve(path), "").stream()
        .map(file -> file + " " + file.toFile().lastModified())
        .toList();
  }
}
