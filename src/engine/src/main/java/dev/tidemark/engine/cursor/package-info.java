/** Finds new rows by a cursor or by modified time: slices, the floor and fingerprints. */
@NullMarked
package dev.tidemark.engine.cursor;

import org.jspecify.annotations.NullMarked;
