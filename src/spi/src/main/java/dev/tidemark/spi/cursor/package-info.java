/**
 * Cursors, their values, and the ranges of them that a run reads. Every value is an exact number,
 * so none of this depends on a zone or a driver.
 */
@NullMarked
package dev.tidemark.spi.cursor;

import org.jspecify.annotations.NullMarked;
