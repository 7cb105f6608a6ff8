/**
 * Reads and writes Parquet pages. Columns are written directly from their vectors, and files with
 * very wide rows are cut into small files for DuckDB to read.
 */
@NullMarked
package dev.tidemark.parquet;

import org.jspecify.annotations.NullMarked;
