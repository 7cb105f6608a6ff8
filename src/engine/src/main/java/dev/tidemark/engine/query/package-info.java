/** The engine's view of a pipeline's query and checks, which the SQL module implements. */
@NullMarked
package dev.tidemark.engine.query;

import org.jspecify.annotations.NullMarked;
