/** What every step of a job is given, and how it reports back to the launcher. */
@NullMarked
package dev.tidemark.engine.job;

import org.jspecify.annotations.NullMarked;
