/** Decides what one job reads and writes, from state, ledgers and sources. Writes no rows. */
@NullMarked
package dev.tidemark.engine.plan;

import org.jspecify.annotations.NullMarked;
