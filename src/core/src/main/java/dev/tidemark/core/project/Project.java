package dev.tidemark.core.project;

import dev.tidemark.core.problem.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A loaded project.
 *
 * @param reads every entity that some pipeline reads
 * @param pipelines each after those that it refers to
 * @param inertKeys keys that were accepted and have no effect, each with its place
 */
public record Project(
    Path directory,
    ProjectSettings settings,
    StateSpec state,
    List<ConnectionSpec> connections,
    Map<EntityKey, ReadSpec> reads,
    List<PipelineSpec> pipelines,
    List<String> inertKeys,
    List<Problem> warnings) {}
