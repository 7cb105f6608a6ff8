/**
 * Change logs: one pass that spools a connection's changes, the slices that jobs read from that
 * spool, and the slots that servers keep.
 */
package dev.tidemark.engine.log;
