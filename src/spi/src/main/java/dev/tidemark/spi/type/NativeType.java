package dev.tidemark.spi.type;

import java.io.Serializable;

/**
 * A column's type in the database that it came from, so that a target of the same kind gets it too.
 *
 * @param dialect the connector's name
 * @param sql the type as that database's DDL spells it
 */
public record NativeType(String dialect, String sql) implements Serializable {}
