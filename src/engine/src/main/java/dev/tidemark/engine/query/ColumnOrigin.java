package dev.tidemark.engine.query;

import dev.tidemark.spi.spec.EntityKey;
import java.io.Serializable;

/** The source column whose values an output column holds unchanged. */
public record ColumnOrigin(EntityKey entity, String column) implements Serializable {}
