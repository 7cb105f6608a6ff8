/**
 * CSV and JSON, read and written exactly. Types are worked out from every value, and what is
 * ambiguous is never guessed.
 */
@NullMarked
package dev.tidemark.connectors.text;

import org.jspecify.annotations.NullMarked;
