/** State in SQL tables: one store, over SQLite or PostgreSQL. */
@NullMarked
package dev.tidemark.state.jdbc;

import org.jspecify.annotations.NullMarked;
