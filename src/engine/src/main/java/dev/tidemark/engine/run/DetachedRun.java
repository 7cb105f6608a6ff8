package dev.tidemark.engine.run;

import dev.tidemark.spi.spec.RunIdentity;
import java.util.List;

/**
 * A whole run as one job that needs no launcher. Its flows run in order, and so do the waves of
 * each flow. Its steps tell each other what they did through notes in the state store.
 */
public record DetachedRun(RunIdentity run, List<DetachedFlow> flows) {}
