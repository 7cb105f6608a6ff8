/**
 * Opens sources, sinks, state and scratch space, and retries work on them after a transient
 * failure.
 */
@NullMarked
package dev.tidemark.engine.backend;

import org.jspecify.annotations.NullMarked;
