/** The interface for Beam runners, and the adapter of the DirectRunner. */
@NullMarked
package dev.tidemark.pipelines.runner;

import org.jspecify.annotations.NullMarked;
