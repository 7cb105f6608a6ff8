/**
 * What a database's change log owes a run: committed row changes in order, from a position. A
 * connector decodes them; slices, state and sinks are the same for all.
 */
package dev.tidemark.spi.log;
