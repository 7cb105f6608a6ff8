/**
 * Parquet at the level of pages. Columns are written a page at a time from their vectors, and files
 * of wide rows are cut into small ones for DuckDB to read.
 */
@NullMarked
package dev.tidemark.parquet;

import org.jspecify.annotations.NullMarked;
