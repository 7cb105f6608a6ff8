/** The description of a job that each step receives, and the job's reports to the launcher. */
@NullMarked
package dev.tidemark.engine.job;

import org.jspecify.annotations.NullMarked;
