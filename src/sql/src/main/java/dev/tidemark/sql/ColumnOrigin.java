package dev.tidemark.sql;

import dev.tidemark.core.project.EntityKey;
import java.io.Serializable;

/** The source column whose values an output column holds unchanged. */
public record ColumnOrigin(EntityKey entity, String column) implements Serializable {}
