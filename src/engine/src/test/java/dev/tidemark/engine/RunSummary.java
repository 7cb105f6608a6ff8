package dev.tidemark.engine;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;

import dev.tidemark.engine.run.FlowOutcome;
import dev.tidemark.spi.RowCounts;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import java.util.List;
import java.util.Set;

/**
 * What one run did to all its flows.
 *
 * @param warnings the code of each warning
 */
record RunSummary(List<FlowOutcome> outcomes, Set<ErrorCode> warnings) {
  List<ErrorCode> errors() {
    return problems().stream().map(Problem::code).toList();
  }

  RunSummary succeeds() {
    assertThat(problems(), is(empty()));
    return this;
  }

  RunSummary fails(ErrorCode code) {
    assertThat(problems().toString(), errors(), contains(code));
    return this;
  }

  /** Checks that the run gave these warnings and no others. */
  RunSummary warns(ErrorCode... codes) {
    assertThat(warnings, is(Set.of(codes)));
    return this;
  }

  RunSummary quietly() {
    return warns();
  }

  int slices() {
    return outcomes.get(0).slices();
  }

  /** How many rows of the first entity were new to some sink. */
  long rows() {
    return firstSource().rows();
  }

  boolean caughtUp() {
    return firstSource().caughtUp();
  }

  RowCounts counts(String sink) {
    return outcomes.get(0).sinks().getOrDefault("dst." + sink, RowCounts.NONE);
  }

  private FlowOutcome.SourceOutcome firstSource() {
    return outcomes.get(0).of(outcomes.get(0).flow().inputs().get(0));
  }

  private List<Problem> problems() {
    return outcomes.stream().flatMap(outcome -> outcome.errors().stream()).toList();
  }
}
