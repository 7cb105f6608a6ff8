/**
 * Analyses and runs pipeline SQL. DuckDB's parser shows what a query reads, and whether it is
 * plain, row-wise, or must see a whole slice.
 */
@NullMarked
package dev.tidemark.sql;

import org.jspecify.annotations.NullMarked;
