/**
 * What the engine knows of a pipeline's query and its checks. The SQL module implements these
 * interfaces.
 */
@NullMarked
package dev.tidemark.engine.query;

import org.jspecify.annotations.NullMarked;
