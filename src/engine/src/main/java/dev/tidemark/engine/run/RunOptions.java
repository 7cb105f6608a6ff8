package dev.tidemark.engine.run;

import dev.tidemark.engine.job.JobRequest;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The command-line options of a run.
 *
 * @param slices the most slices to load for each flow
 * @param isCapped whether {@code slices} also limits a change log, which is otherwise read in full
 * @param parallel the most slices to read in one job
 * @param reload a range to load again, if one was requested
 */
public record RunOptions(
    int slices,
    boolean isCapped,
    int parallel,
    boolean fullRefresh,
    JobRequest.@Nullable Range reload)
    implements Serializable {}
