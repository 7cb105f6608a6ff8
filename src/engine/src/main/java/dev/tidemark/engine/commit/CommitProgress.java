package dev.tidemark.engine.commit;

import dev.tidemark.engine.job.JobReport;
import dev.tidemark.engine.plan.LoadMetadata;
import java.io.Serializable;
import java.util.List;

/**
 * What travels from the intent, through the sinks, to the watermark.
 *
 * @param report the job's report as it will be if every sink publishes
 * @param notes what to save if every sink publishes
 */
public record CommitProgress(OpenCommit commit, JobReport report, List<LoadMetadata.Note> notes)
    implements Serializable {}
