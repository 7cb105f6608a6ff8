package dev.tidemark.engine.run;

import dev.tidemark.engine.job.JobRequest;
import dev.tidemark.state.EntityState;
import java.io.Serializable;
import java.util.List;

/**
 * What a job is planned from.
 *
 * @param states one record for each of the flow's keys
 * @param request the job's own request, or the one that a wave of a detached run has worked out
 */
public record JobStart(List<EntityState> states, JobRequest request) implements Serializable {}
