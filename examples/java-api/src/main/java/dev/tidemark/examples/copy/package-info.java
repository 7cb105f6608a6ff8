/** A program that runs Tidemark through its Java API. */
@NullMarked
package dev.tidemark.examples.copy;

import org.jspecify.annotations.NullMarked;
