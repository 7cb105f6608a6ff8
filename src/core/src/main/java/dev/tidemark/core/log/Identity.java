package dev.tidemark.core.log;

import java.io.Serializable;
import java.util.List;

/**
 * What a log tells of a row that is deleted, or whose key changes.
 *
 * @param key the columns that are unique at every moment, and that it always has; empty if there
 *     are none
 * @param wholeRow whether it has every column
 */
public record Identity(List<String> key, boolean wholeRow) implements Serializable {}
