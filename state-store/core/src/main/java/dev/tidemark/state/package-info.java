/**
 * What Tidemark remembers between runs, and the contract of the stores that keep it. These records
 * are a stored format: see docs/formats.md.
 */
@NullMarked
package dev.tidemark.state;

import org.jspecify.annotations.NullMarked;
