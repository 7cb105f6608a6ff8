/**
 * PostgreSQL, read and written by binary {@code COPY}. Between two PostgreSQL databases, values
 * pass through undecoded.
 */
@NullMarked
package dev.tidemark.connectors.postgres;

import org.jspecify.annotations.NullMarked;
