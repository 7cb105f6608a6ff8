package dev.tidemark.api;

import java.util.List;

/**
 * What a run wrote to one entity.
 *
 * @param sources the sources that its rows are made from
 */
public record SinkResult(
    String name,
    Status status,
    long inserted,
    long updated,
    long deleted,
    List<SourceResult> sources) {}
