package dev.tidemark.state;

import java.io.Serializable;
import java.util.List;

/**
 * A commit that is staged, and that some sinks may have published. Every entity in the commit gets
 * an intent, and all are written in one compare-and-set.
 *
 * @param run the id of the run that wrote it
 * @param job the id of the job within that run
 * @param deliveries the chunk that holds its {@link SinkDelivery} list, the same for each entity
 * @param base the progress that the job started from; after a reset it is not the committed one
 * @param next what to commit once every sink has published
 */
public record CommitIntent(
    String run,
    String job,
    List<String> entities,
    String deliveries,
    EntityProgress base,
    EntityProgress next)
    implements Serializable {}
