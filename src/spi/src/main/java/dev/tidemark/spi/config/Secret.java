package dev.tidemark.spi.config;

import java.io.Serializable;

/**
 * A password or a key of a connection. It says where the value can be found, so that the value
 * itself is never sent to a cluster.
 */
public interface Secret extends Serializable {
  /** Where the value is kept. */
  enum Origin {
    ENVIRONMENT,
    FILE,
    /** In the project itself, which a cluster's workers cannot read. */
    PROJECT
  }

  /** Looks the value up, on the machine that calls this. */
  String reveal();

  Origin origin();
}
