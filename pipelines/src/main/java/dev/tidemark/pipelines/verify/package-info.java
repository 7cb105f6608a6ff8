/**
 * Reads a sink back: to compare it with its source and mend what differs, or to see how fresh it
 * is.
 */
package dev.tidemark.pipelines.verify;
