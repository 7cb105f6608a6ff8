/** A project's pipelines, grouped into the flows that run and commit together. */
@NullMarked
package dev.tidemark.engine.flow;

import org.jspecify.annotations.NullMarked;
