package dev.tidemark.engine.cursor;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.engine.flow.Flow;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorRange;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.Capability;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.RowFingerprint;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Detects a source that was restored from a backup, and whose counter gave out the same values
 * again. The evidence is that the rows at the watermark are not the rows that were loaded.
 *
 * <p>A missing row proves nothing, because the row may have been deleted or given a higher cursor.
 * Time cursors are not checked: a restore does not turn the clock back, and rows often share a
 * time.
 */
public record RestoreDetector(CursorConfig config, SinkGroup group, SourceProjection projection) {
  /** A cursor value with more rows than this is a batch number, and is too slow to read again. */
  private static final int MOST_ROWS = 100;

  /** Returns a warning if the rows were replaced. {@code flow} is the entity's flow. */
  public Optional<Problem> check(Source source, Flow flow) {
    Cursor cursor = config.cursor();
    CursorValue watermark = group.watermark();
    if (watermark == null
        || !cursor.type().isNumber()
        || !group.isComparable(RowHasher.columnsOf(projection.delivered()))
        || source.cursorStatistics(cursor).isEmpty()) {
      return Optional.empty();
    }
    Set<String> remembered =
        RowFingerprint.decode(group.fingerprints(), cursor.type()).stream()
            .filter(row -> row.cursor().equals(watermark))
            .map(RowFingerprint::hash)
            .collect(toSet());
    if (remembered.isEmpty()
        || remembered.size() > MOST_ROWS
        || remembered.contains(RowFingerprint.ANY)) {
      return Optional.empty();
    }
    Set<String> present = hashesAt(watermark, source);
    if (present.isEmpty()
        || present.size() > MOST_ROWS
        || present.stream().anyMatch(remembered::contains)) {
      return Optional.empty();
    }
    return Optional.of(
        config.problem(
            ErrorCode.SOURCE_BEHIND,
            "the row of "
                + config.input().key()
                + " at the watermark "
                + watermark
                + " is not the one that was loaded. If the source was restored, or its rows change"
                + " without a new cursor, rows below the watermark keep old values in the targets",
            remedy(flow)));
  }

  private String remedy(Flow flow) {
    List<FlowOutput> outputs = flow.outputsOf(config.input());
    if (flow.isExternal()
        || !outputs.stream()
            .allMatch(output -> output.has(Capability.VERIFY) && output.isRowWise())) {
      return "load every row again with "
          + flow.refreshCommand(config.input())
          + ", after setting truncate: true on each sink that appends";
    }
    Stream<String> pipelines = outputs.stream().map(FlowOutput::pipeline).distinct();
    String[] words =
        Stream.concat(Stream.of("verify", "--repair"), pipelines).toArray(String[]::new);
    return "run " + Problem.command(words) + ", which repairs the rows that differ";
  }

  private Set<String> hashesAt(CursorValue value, Source source) {
    Schema delivered = projection.delivered();
    RowHasher hasher =
        new RowHasher(delivered, requireNonNull(group.position()).fingerprinted().keySet());
    Cursor.Reader cursors = config.cursor().reader();
    int column = delivered.indexOf(config.cursor().column());
    Set<String> hashes = new HashSet<>();
    Consumer<Batch> collect =
        batch -> {
          for (int row = 0; row < batch.rows() && hashes.size() <= MOST_ROWS; row++) {
            if (!batch.vector(column).isNull(row)
                && cursors.read(batch.vector(column), row).equals(value)) {
              hashes.add(hasher.hash(batch, row));
            }
          }
        };
    projection.read(
        source, CursorRange.of(config.cursor(), Interval.between(value, value)), collect);
    return hashes;
  }
}
