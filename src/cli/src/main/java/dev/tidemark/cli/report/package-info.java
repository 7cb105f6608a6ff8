/** The history of runs as one HTML page, with no script and nothing to fetch. */
package dev.tidemark.cli.report;
