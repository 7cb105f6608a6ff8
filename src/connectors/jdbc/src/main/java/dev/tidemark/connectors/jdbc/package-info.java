/**
 * What all databases share: sessions, cursor queries, the ledger, and publishing a stage in one
 * transaction. A dialect supplies the rest.
 */
@NullMarked
package dev.tidemark.connectors.jdbc;

import org.jspecify.annotations.NullMarked;
