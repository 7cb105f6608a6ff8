package dev.tidemark.spi.spec;

import java.io.Serializable;

/**
 * A sink's place among the sinks that foreign keys tie together, which commit in one transaction.
 *
 * @param name the same for every sink of the group
 * @param rank lower for a parent than for its children
 * @param isParent whether any table of the group refers to this one
 * @param hasCycle whether a table of the group refers to itself, directly or through others
 */
public record CommitGroup(String name, int rank, boolean isParent, boolean hasCycle)
    implements Serializable {}
