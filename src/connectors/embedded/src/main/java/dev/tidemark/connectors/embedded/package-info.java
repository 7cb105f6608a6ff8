/** What the databases that are a single file, SQLite and DuckDB, have in common. */
@NullMarked
package dev.tidemark.connectors.embedded;

import org.jspecify.annotations.NullMarked;
