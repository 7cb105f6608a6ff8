package dev.tidemark.project.mirror;

import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.Optional;

/** What a mirror needs of its project. */
public interface MirrorContext {
  /** Empty if the connection has an error. It throws if there is no connection of this name. */
  Optional<ConnectionSpec> connection(String name, FileLine place);

  ConnectorFactory connector(ConnectionSpec connection);

  /** Checks the settings of a read, and declares nothing. */
  ReadSpec read(EntityKey key, ConfigNode.Mapping settings);

  /** The same for a write. */
  WriteSpec write(EntityKey key, ConfigNode.Mapping settings);

  void noteIgnored(ConfigNode.Entry entry);
}
