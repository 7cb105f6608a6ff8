package dev.tidemark.engine.run;

import dev.tidemark.engine.job.JobRequest;
import org.jspecify.annotations.Nullable;

/**
 * What the command line asks of a run.
 *
 * @param slices the most to load of each flow
 * @param isCapped whether {@code slices} holds for a change log too, which is otherwise read to its
 *     end
 * @param parallel the most to read in one job
 * @param reload a range to load again, if that is asked
 */
public record RunOptions(
    int slices,
    boolean isCapped,
    int parallel,
    boolean fullRefresh,
    JobRequest.@Nullable Range reload) {}
