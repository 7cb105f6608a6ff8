/**
 * The types that rows travel in between a source and a sink. Each holds its values exactly, or as
 * their exact text.
 */
@NullMarked
package dev.tidemark.spi.type;

import org.jspecify.annotations.NullMarked;
