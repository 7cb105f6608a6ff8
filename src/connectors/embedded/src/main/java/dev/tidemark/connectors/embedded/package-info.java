/** The code that the single-file databases, SQLite and DuckDB, share. */
@NullMarked
package dev.tidemark.connectors.embedded;

import org.jspecify.annotations.NullMarked;
