/**
 * Works out, from state, ledgers and the sources, exactly what one job will read and write. It
 * changes nothing.
 */
@NullMarked
package dev.tidemark.engine.plan;

import org.jspecify.annotations.NullMarked;
