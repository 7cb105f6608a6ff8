package dev.tidemark.cli;

import dev.tidemark.cli.output.DisplayFormat;
import dev.tidemark.cli.output.Reporter;
import dev.tidemark.cli.output.Terminal;
import dev.tidemark.cli.output.TextReporter;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.backend.JobFailure;
import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.run.SinkCompactor;
import dev.tidemark.pipelines.runner.RunnerAdapter;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.project.PipelineIndex;
import dev.tidemark.spi.SupportsCompaction;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "compact",
    description =
        "Joins the small files of lake tables, and folds their delete files in. No row changes.")
final class CompactVerb extends Verb {
  @Parameters(paramLabel = "NAME", description = NAMES)
  List<String> names = new ArrayList<>();

  @Option(
      names = "--expire-older-than",
      order = 1,
      paramLabel = "AGE",
      description =
          "Also removes the snapshots that were replaced longer ago than this, such as 7d, and"
              + " their files.")
  @Nullable String expireOlderThan;

  @Override
  int run(CommandContext context) {
    Duration age =
        expireOlderThan == null
            ? null
            : OptionType.duration(expireOlderThan)
                .orElseThrow(
                    () ->
                        usage(
                            "--expire-older-than is not a duration", "write it as 7d, 12h or 30m"));
    LoadedProject loaded = loadWithAnyPipelines(context);
    PipelineIndex.Selection chosen = select(loaded, names);
    List<Flow> flows =
        names.isEmpty() ? loaded.external().withStoredFlows().flows() : chosen.flows();
    Terminal terminal = context.terminal();
    List<Problem> errors = new ArrayList<>();
    try (RunnerAdapter.Session session = loaded.open(context.runner(), List.of());
        Reporter reporter = new TextReporter(terminal, context.cancelled(), false)) {
      SinkCompactor compactor =
          new SinkCompactor(
              backends(context, loaded), reporter, loaded.spec().run(), session.workers());
      List<FlowOutput> tables =
          flows.stream()
              .flatMap(flow -> flow.outputs().stream())
              .filter(
                  output ->
                      output.isOfAny(chosen.pipelines()) && compactor.supports(output.write()))
              .toList();
      if (tables.isEmpty() && chosen.failures().isEmpty()) {
        throw usage(
            "there is no lake table to compact",
            "name a pipeline that writes to an iceberg or a delta connection");
      }
      for (FlowOutput table : tables) {
        try {
          terminal.print(table.key() + ": " + describe(compactor.compact(table.write(), age)));
        } catch (FailureContext.Failure | TidemarkException e) {
          errors.add(JobFailure.of(e).problem());
        }
      }
    }
    errors.stream().distinct().forEach(terminal::report);
    return ErrorCode.exitCodeOf(errors);
  }

  private String describe(SupportsCompaction.Result result) {
    String files =
        result.filesRewritten() == 0
            ? "nothing to compact"
            : "rewrote "
                + DisplayFormat.count(result.filesRewritten(), "file")
                + " as "
                + DisplayFormat.count(result.filesWritten(), "file");
    return expireOlderThan == null
        ? files
        : files
            + "; expired "
            + DisplayFormat.count(result.versionsExpired(), "snapshot")
            + " and deleted "
            + DisplayFormat.count(result.filesDeleted(), "file");
  }
}
