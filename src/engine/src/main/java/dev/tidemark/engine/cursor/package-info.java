/**
 * The cursor rules: which rows a slice reads, which of them are new, and where that leaves the
 * floor.
 */
@NullMarked
package dev.tidemark.engine.cursor;

import org.jspecify.annotations.NullMarked;
