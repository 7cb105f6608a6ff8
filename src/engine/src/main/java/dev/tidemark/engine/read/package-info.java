/** Streams the rows of a split through the SQL into each sink's stage, and returns receipts. */
@NullMarked
package dev.tidemark.engine.read;

import org.jspecify.annotations.NullMarked;
