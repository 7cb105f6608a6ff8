/**
 * Reads and writes CSV and JSON without changing any value. Column types are inferred from all
 * values, and an ambiguous value is an error.
 */
@NullMarked
package dev.tidemark.connectors.text;

import org.jspecify.annotations.NullMarked;
