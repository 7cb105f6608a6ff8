/**
 * The code that all SQL connectors share: sessions, cursor queries, the ledger, and publishing a
 * stage in one transaction. Each connector supplies its own dialect.
 */
@NullMarked
package dev.tidemark.connectors.jdbc;

import org.jspecify.annotations.NullMarked;
