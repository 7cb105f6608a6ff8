package dev.tidemark.project.mirror;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.spec.ReadSpec;
import java.util.ArrayList;
import java.util.List;

/**
 * What the mirrors of a project stand for in one run.
 *
 * @param tables every table, including those that have failed
 * @param heldReads the reads of failed tables that may follow a log, whose server must keep that
 *     log
 */
public record MirrorExpansion(
    List<MirrorTable> tables,
    List<TableCopy> copies,
    List<MirrorFailure> failures,
    List<ReadSpec> heldReads,
    List<Problem> warnings) {
  public static MirrorExpansion empty() {
    return new MirrorExpansion(
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>());
  }

  void addAll(MirrorExpansion other) {
    tables.addAll(other.tables);
    copies.addAll(other.copies);
    failures.addAll(other.failures);
    heldReads.addAll(other.heldReads);
    warnings.addAll(other.warnings);
  }

  /**
   * Lists the source of each mirror. It throws only errors of the project, such as a pattern that
   * matches nothing.
   */
  public static MirrorExpansion of(
      List<MirrorSpec> mirrors, MirrorContext context, Backends backends) {
    MirrorExpansion all = empty();
    ProblemCollector problems = new ProblemCollector();
    mirrors.forEach(
        mirror ->
            problems.check(
                () -> all.addAll(new MirrorExpander(mirror, context, backends).expand())));
    problems.throwIfAny();
    return all;
  }
}
