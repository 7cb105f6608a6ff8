/**
 * What went wrong, where, and how to fix it. Every failure that a user can meet is a {@link
 * dev.tidemark.spi.problem.Problem}.
 */
@NullMarked
package dev.tidemark.spi.problem;

import org.jspecify.annotations.NullMarked;
