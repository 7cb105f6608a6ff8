package dev.tidemark.spi.spec;

import java.io.Serializable;

/** An entity of a connection. Its text is the key of its state. */
public record EntityKey(String connection, String entity) implements Serializable {
  /** The name that stands for this entity's rows in a pipeline's SQL. */
  public String relation() {
    return "src_" + connection + "__" + entity;
  }

  @Override
  public String toString() {
    return connection + "." + entity;
  }
}
