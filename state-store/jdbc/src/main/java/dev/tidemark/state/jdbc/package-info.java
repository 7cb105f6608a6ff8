/** The state stores that use SQL tables, in SQLite, PostgreSQL, MySQL or SQL Server. */
@NullMarked
package dev.tidemark.state.jdbc;

import org.jspecify.annotations.NullMarked;
