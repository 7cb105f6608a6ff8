package dev.tidemark.engine.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tidemark.engine.backend.ScratchFolder;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.log.ChangeConsumer;
import dev.tidemark.spi.log.ChangeKind;
import dev.tidemark.spi.log.LogCheckpoint;
import dev.tidemark.spi.problem.CountedWarning;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.OnDelete;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.type.Schema;
import dev.tidemark.state.ReadPosition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Receives one entity's changes from a log, gives each transaction a time, and divides the changes
 * into slices at transaction boundaries.
 */
final class TableChangeSpool implements ChangeConsumer, AutoCloseable {
  /** A log may round a commit's time down to a whole second. */
  private static final long ROUNDING_MICROS = 2_000_000;

  /** A slice whose rows are not yet in finished files. */
  private record PendingSlice(
      ReadPosition end, List<ChangeLogSlice.Rows> rows, @Nullable Long truncated) {}

  private final LogSubscription subscription;
  private final ScratchFolder folder;
  private final SpoolFileWriter files;
  private final ReadPosition.Log start;
  private final LogCheckpoint checkpoint;
  private final int sliceChanges;
  private final boolean hasFeed;

  /** The positions of the sinks that are ahead. A slice must end at each of them. */
  private final NavigableSet<CursorValue> ahead = new TreeSet<>();

  private final List<PendingSlice> pending = new ArrayList<>();
  private final Map<List<Object>, CountedWarning> warnings = new LinkedHashMap<>();
  private String context;

  /** The log reader's context at the position of the last committed transaction. */
  private Supplier<String> committedContext;

  private @Nullable Problem failure;

  // The slice that is being filled, and its last transaction.
  private final List<ChangeLogSlice.Rows> sliceRows = new ArrayList<>();
  private long sliceSize;
  private @Nullable Long sliceTruncated;
  private CursorValue position;
  private long micros;

  /** How many slices a TRUNCATE must not discard, because a sink has already received them. */
  private int deliveredSlices;

  // The current transaction.
  private long firstRow;
  private long commitMicros;
  private boolean truncates;
  private long changeNumber;
  private boolean isInsert;

  TableChangeSpool(LogSubscription subscription, ScratchFolder folder, String prefix) {
    this.subscription = subscription;
    this.folder = folder;
    files = new SpoolFileWriter(folder, prefix, subscription.projection().scanned());
    ReadPosition lowest = SpooledBacklog.lowest(subscription.groups());
    start = requireNonNull(lowest.log());
    checkpoint = lowest.checkpoint();
    position = checkpoint.position();
    micros = start.micros();
    context = start.memory();
    committedContext = start::memory;
    sliceChanges = subscription.input().syncOptions().get(SyncOptions.SLICE_CHANGES);
    hasFeed = subscription.hasFeed();
    subscription.groups().forEach(group -> ahead.add(requireNonNull(group.watermark())));
    ahead.remove(position);
  }

  @Override
  public ReadSpec table() {
    return subscription.input().read();
  }

  @Override
  public Schema columns() {
    return subscription.projection().scanned();
  }

  @Override
  public List<String> key() {
    return subscription.projection().primaryKey();
  }

  @Override
  public LogCheckpoint checkpoint() {
    return checkpoint;
  }

  @Override
  public boolean keepsHistory() {
    return hasFeed || subscription.keepsHistory();
  }

  @Override
  public boolean takesDeletes() {
    return hasFeed || !subscription.everySink(OnDelete.IGNORE);
  }

  @Override
  public Batch batch() {
    return files.batch();
  }

  long rows() {
    return files.rows();
  }

  /**
   * A log that lags behind its tables can repeat commits that are already in the snapshot. Those
   * commits get the snapshot's time, so they add no version to a history table.
   */
  @Override
  public void begin(Instant time) {
    long committed = TimeUnit.SECONDS.toMicros(time.getEpochSecond()) + time.getNano() / 1000;
    boolean isOverlap = micros == start.began() && committed < micros - ROUNDING_MICROS;
    commitMicros = isOverlap ? micros : Math.max(committed, micros + 1);
    firstRow = files.rows();
    truncates = false;
    changeNumber = ChangeEvent.FIRST_CHANGE;
    isInsert = false;
  }

  @Override
  public void markInsert() {
    isInsert = true;
  }

  private @Nullable ChangeEvent nextEvent(ChangeEvent.Operation operation) {
    isInsert = false;
    return hasFeed ? ChangeEvent.of(operation, position, changeNumber++) : null;
  }

  @Override
  public void add(ChangeKind change, List<Integer> kept) {
    ChangeEvent.Operation upsert =
        isInsert ? ChangeEvent.Operation.INSERT : ChangeEvent.Operation.UPDATE;
    ChangeEvent event =
        nextEvent(change == ChangeKind.DELETE ? ChangeEvent.Operation.DELETE : upsert);
    files.endRow(change, commitMicros, kept, event);
    if (!kept.isEmpty() && subscription.needsEveryValue(change)) {
      String column = Problem.quote(columns().get(kept.get(0)).name());
      String effect =
          change == ChangeKind.PATCH
              ? " of rows that are gone, so a sink may lack their last state"
              : ", so an older version in the history may show its latest value";
      String what =
          "the log leaves the unchanged "
              + column
              + " out of "
              + CountedWarning.COUNT
              + " to "
              + subscription.key()
              + effect;
      Problem problem =
          new Problem(
              ErrorCode.NOT_IN_LOG, what, table().place(), subscription.fixForOmittedValues());
      warn(new CountedWarning(problem, "change", 1));
    }
  }

  @Override
  public void truncate() {
    if (takesDeletes()) {
      firstRow = files.rows();
      truncates = true;
    }
    if (hasFeed) {
      IntStream.range(0, columns().size()).forEach(column -> batch().vector(column).addNull());
      files.endRow(
          ChangeKind.DELETE, commitMicros, List.of(), nextEvent(ChangeEvent.Operation.TRUNCATE));
    }
  }

  @Override
  public void commit(CursorValue at) {
    if (failure != null) {
      return;
    }
    cutAtSinksBefore(at);
    if (truncates || sliceSize >= sliceChanges) {
      endSliceIfNotEmpty();
    }
    if (truncates) {
      if (subscription.allSinksMirror()) {
        pending.subList(deliveredSlices, pending.size()).clear();
      }
      sliceTruncated = commitMicros;
    }
    addToSlice(new ChangeLogSlice.Rows(firstRow, files.rows()));
    position = at;
    micros = commitMicros;
  }

  @Override
  public void commit(CursorValue at, Supplier<String> contextAtCommit) {
    commit(at);
    if (failure == null) {
      committedContext = contextAtCommit;
    }
  }

  private void addToSlice(ChangeLogSlice.Rows rows) {
    int last = sliceRows.size() - 1;
    if (last >= 0 && sliceRows.get(last).to() == rows.from()) {
      sliceRows.set(last, new ChangeLogSlice.Rows(sliceRows.get(last).from(), rows.to()));
    } else {
      sliceRows.add(rows);
    }
    sliceSize += rows.count();
  }

  private void cutAtSinksBefore(CursorValue next) {
    while (!ahead.isEmpty() && next.isAbove(ahead.first())) {
      ahead.pollFirst();
      endSliceIfNotEmpty();
      deliveredSlices = pending.size();
    }
  }

  /** Ends the slice, if it holds anything. */
  private void endSliceIfNotEmpty() {
    if (sliceSize > 0 || sliceTruncated != null) {
      endSlice(committedContext.get());
    }
  }

  private void endSlice(String endContext) {
    ReadPosition.Log log = new ReadPosition.Log(micros, start.began(), endContext);
    pending.add(
        new PendingSlice(
            ReadPosition.ofLog(position, log), List.copyOf(sliceRows), sliceTruncated));
    sliceRows.clear();
    sliceSize = 0;
    sliceTruncated = null;
  }

  @Override
  public void rollback() {
    files.dropIncompleteRow();
  }

  @Override
  public void warn(CountedWarning warning) {
    warning.addTo(warnings);
  }

  @Override
  public void updateContext(String newContext) {
    context = newContext;
  }

  @Override
  public void fail(Problem problem) {
    failure = requireNonNullElse(failure, problem);
  }

  List<Problem> warnings() {
    return CountedWarning.sum(warnings.values());
  }

  /** Returns all committed changes. {@code end} is where the read of the log ended. */
  SpooledBacklog finish(CursorValue end) {
    if (failure == null) {
      cutAtSinksBefore(end);
      position = requireNonNull(CursorValue.max(position, end));
      endSlice(context);
    } else {
      endSliceIfNotEmpty();
    }
    files.finish();
    List<ChangeLogSlice> slices =
        pending.stream()
            .map(
                slice ->
                    new ChangeLogSlice(
                        slice.end(), files.piecesOf(slice.rows()), slice.truncated()))
            .toList();
    return subscription.backlog(folder, slices, failure);
  }

  @Override
  public void close() {
    files.close();
  }
}
