/**
 * {@code partition_by}: sorts a split's rows into one file for each {@code column=value/} folder,
 * with one file open at a time.
 */
package dev.tidemark.connectors.partition;
