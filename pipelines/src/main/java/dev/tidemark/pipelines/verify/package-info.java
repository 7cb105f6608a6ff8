/** Compares a sink with its source by checksums, and repairs the rows that differ. */
package dev.tidemark.pipelines.verify;
