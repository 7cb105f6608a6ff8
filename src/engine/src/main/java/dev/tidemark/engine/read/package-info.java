/** Streams a split through the SQL and into each sink's staging. Only receipts come out. */
@NullMarked
package dev.tidemark.engine.read;

import org.jspecify.annotations.NullMarked;
