/**
 * Sources and sinks for CSV, JSON and Parquet files, on a disk or in a bucket. A source is the
 * files under a path. A sink is a folder, which also holds the sink's ledger.
 */
@NullMarked
package dev.tidemark.connectors.files;

import org.jspecify.annotations.NullMarked;
