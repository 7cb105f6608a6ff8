/** Opens sources, sinks, state and scratch folders, and retries after transient failures. */
@NullMarked
package dev.tidemark.engine.backend;

import org.jspecify.annotations.NullMarked;
