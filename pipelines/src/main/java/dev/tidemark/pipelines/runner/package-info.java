/** What a Beam runner must provide, and the runner for one machine. */
@NullMarked
package dev.tidemark.pipelines.runner;

import org.jspecify.annotations.NullMarked;
