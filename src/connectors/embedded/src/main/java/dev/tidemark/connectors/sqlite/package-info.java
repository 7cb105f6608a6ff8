/**
 * SQLite database files. Any column can hold any value there, so every value is checked against its
 * column's declared type.
 */
@NullMarked
package dev.tidemark.connectors.sqlite;

import org.jspecify.annotations.NullMarked;
