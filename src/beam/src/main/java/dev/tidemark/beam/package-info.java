/**
 * Incremental reads and exactly-once sinks for your own Apache Beam pipeline. Start with {@link
 * dev.tidemark.beam.TidemarkIO}, which has an example.
 */
@NullMarked
package dev.tidemark.beam;

import org.jspecify.annotations.NullMarked;
