/** Prometheus metrics of the runs of one process, in a file or on a port. */
package dev.tidemark.cli.metrics;
