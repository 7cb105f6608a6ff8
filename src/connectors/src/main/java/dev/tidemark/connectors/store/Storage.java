package dev.tidemark.connectors.store;

import dev.tidemark.core.config.Option;
import dev.tidemark.core.connector.DataLocation;
import dev.tidemark.core.project.ConnectionSpec;
import java.util.List;

/** One kind of place for files, and the settings of a connection to it. */
public interface Storage {
  /** The value of {@code connector:} that selects it. */
  String name();

  List<Option<?>> options();

  DataLocation locate(ConnectionSpec connection);

  /** Refuses settings that contradict each other, but touches nothing. */
  FileStore store(ConnectionSpec connection);
}
