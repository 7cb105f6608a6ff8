package dev.tidemark.pipelines.job;

import dev.tidemark.connectors.Connectors;
import dev.tidemark.core.connector.Sink;
import dev.tidemark.core.connector.Source;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.project.Project;
import dev.tidemark.core.project.ReadSpec;
import dev.tidemark.core.project.WriteSpec;
import dev.tidemark.state.StateStore;
import java.io.Serializable;
import java.time.Clock;
import java.util.Optional;

/**
 * Opens what a job works on. It travels to the workers, so it holds no connection and no secret.
 */
public interface Backends extends Serializable {
  StateStore state();

  default Source source(ReadSpec read) {
    return Connectors.of(read.connection()).source(read);
  }

  default Sink sink(WriteSpec write) {
    return Connectors.of(write.connection()).sink(write);
  }

  /** The log of a table's changes, if its kind of system has one. */
  Optional<ChangeLog> log(ReadSpec read);

  /** The time for a source that has no clock of its own. */
  default Clock clock() {
    return Clock.systemUTC();
  }

  /** Those that a project's files describe. */
  static Backends of(Project project) {
    return new ProjectBackends(project.state(), project.settings().name());
  }
}
