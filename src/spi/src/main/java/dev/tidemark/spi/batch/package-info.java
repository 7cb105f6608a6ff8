/**
 * Rows in reusable column vectors, and the exact text form of every value. Nothing here allocates
 * an object for each value on the fast path.
 */
@NullMarked
package dev.tidemark.spi.batch;

import org.jspecify.annotations.NullMarked;
