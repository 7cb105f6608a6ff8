package dev.tidemark.cli;

import dev.tidemark.cli.output.Terminal;
import dev.tidemark.engine.backend.Backends;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/**
 * The process that a command runs in.
 *
 * @param backends wraps a project's backends, which lets tests inject faults
 * @param cancelled whether the user has asked it to stop
 */
public record CommandContext(
    RunnerAdapter runner,
    Terminal terminal,
    UnaryOperator<Backends> backends,
    BooleanSupplier cancelled) {}
