/**
 * DuckDB database files. Rows go in and out as Arrow, and one connection publishes what the splits
 * staged as files.
 */
@NullMarked
package dev.tidemark.connectors.duckdb;

import org.jspecify.annotations.NullMarked;
