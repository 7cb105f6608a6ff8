package dev.tidemark.engine.run;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.commit.Committer;
import dev.tidemark.engine.cursor.CursorConfig;
import dev.tidemark.engine.cursor.ModifiedTimeConfig;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.flow.ProjectSpec;
import dev.tidemark.engine.flow.SourceProjection;
import dev.tidemark.engine.log.ChangeLogGroup;
import dev.tidemark.spi.Source;
import dev.tidemark.spi.SourceFolder;
import dev.tidemark.spi.cursor.Bound;
import dev.tidemark.spi.cursor.Cursor;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.cursor.Interval;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.RowFingerprint;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.WatermarkChange;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Edits of state by hand. Each takes the lease, ends any open commit first, and goes into the
 * history. None touches a target's rows.
 */
public record StateEditor(ProjectSpec project, Backends backends, ProgressListener listener) {
  /**
   * An edit that is worked out and not yet made, so that the user can be asked first.
   *
   * @param warnings of the sinks that would get rows again
   */
  public record Edit(
      EntityState stored,
      String action,
      EntityProgress next,
      Map<String, String> chunks,
      List<Problem> warnings) {}

  /** Every key that the project reads or state holds. */
  public List<String> keys() {
    try (StateStore store = backends.state()) {
      return Stream.concat(
              project.flows().stream().flatMap(flow -> flow.keys().stream()),
              store.list().stream().map(EntityState::key))
          .distinct()
          .sorted()
          .toList();
    }
  }

  /**
   * Makes edits, all or none.
   *
   * @param edit works out the edit of one record
   * @param consent is shown them all, and may throw to call them off
   */
  public List<Edit> apply(
      List<String> keys, Function<EntityState, Edit> edit, Consumer<List<Edit>> consent) {
    List<String> known = keys();
    for (String key : keys) {
      if (!known.contains(key)) {
        throw new TidemarkException(
            ErrorCode.UNKNOWN_NAME,
            "the project reads no entity " + Problem.quote(key),
            NameSuggestions.among(key, known));
      }
    }
    String user = System.getProperty("user.name");
    EntityLeases leases = new EntityLeases(backends, keys, "an edit by " + user);
    try (leases;
        StateStore store = backends.state()) {
      Supplier<List<Edit>> edits = () -> keys.stream().map(store::read).map(edit).toList();
      List<Edit> agreed = edits.get();
      consent.accept(agreed);
      if (agreed.stream().anyMatch(each -> each.stored().intent() != null)) {
        new Committer(backends, listener, project.writes()).recover(keys);
        agreed = edits.get();
      }
      String at = backends.clock().instant().truncatedTo(ChronoUnit.SECONDS).toString();
      List<StateStore.Update> updates =
          agreed.stream()
              .map(
                  each ->
                      new StateStore.Update(
                          each.stored().withCommitted(each.next()),
                          each.chunks(),
                          new WatermarkChange(
                              at,
                              each.action(),
                              user,
                              each.stored().committed().watermark(),
                              each.next().watermark())))
              .toList();
      if (!store.compareAndSet(updates)) {
        throw new TidemarkException(
            ErrorCode.OVERTAKEN,
            "a run changed the state meanwhile, so nothing was edited",
            "try again");
      }
      return agreed;
    }
  }

  /** An empty record, not none: no record at all could also mean that state was lost. */
  public Edit reset(EntityState stored, String action) {
    return new Edit(
        stored,
        action,
        EntityProgress.NONE,
        Map.of(),
        warnings(stored, FlowOutput::duplicatesOnReset, "all the rows of " + stored.key()));
  }

  /**
   * Takes every row up to and including a value as delivered, to whichever sinks the entity has.
   */
  public Edit set(EntityState stored, String text) {
    FlowInput input = inputOf(stored);
    if (input.followsLog()) {
      throw fixedByLog(stored);
    }
    if (input.usesModifiedTime()) {
      return setFiles(stored, input, text);
    }
    CursorConfig config = configOf(stored, input);
    CursorValue value = config.parse("--value", text, null);
    CursorValue before = stored.committed().watermark();

    EntityProgress.Basis track = EntityProgress.Basis.of(config.cursor(), null);
    EntityProgress.Basis old = stored.committed().track();
    boolean sameAxis =
        before != null
            && old != null
            && old.hasSameMode(track)
            && old.type() == track.type()
            && Objects.equals(old.zone(), track.zone());
    if (sameAxis && !value.isAbove(before)) {
      return rewind(stored, "set", value, track, Map.of());
    }
    if (!sameAxis) {
      return new Edit(
          stored,
          "set",
          new EntityProgress(track, ReadPosition.after(value), Map.of()),
          Map.of(),
          List.of());
    }
    // Rows in the future that have been delivered stay known.
    ReadPosition kept = requireNonNull(stored.committed().position());
    Map<String, String> chunks = new HashMap<>();
    ReadPosition position =
        new ReadPosition(
            value,
            Bound.excluding(value),
            remember(stored, Interval.above(value), chunks),
            kept.fingerprinted(),
            Map.of(),
            null,
            null,
            kept.nulls(),
            kept.futures());
    return new Edit(
        stored, "set", new EntityProgress(track, position, Map.of()), chunks, List.of());
  }

  private static TidemarkException fixedByLog(EntityState stored) {
    return new TidemarkException(
        ErrorCode.USAGE,
        stored.key()
            + " follows a change log, where a move by hand would skip changes or ask for some that"
            + " are gone",
        "use "
            + Problem.command("reset", stored.key())
            + ", or run with --full-refresh; either leads to a new snapshot");
  }

  /**
   * Going forward, only the files that are there now count as loaded. One that turns up later with
   * an earlier time is still new.
   */
  private Edit setFiles(EntityState stored, FlowInput input, String text) {
    CursorConfig config = ModifiedTimeConfig.of(input).config();
    CursorValue value = config.parse("--value", text, null);
    try (Source source = backends.source(input.read())) {
      SourceFolder folder = source.folder().orElseThrow();
      EntityProgress.Basis track = EntityProgress.Basis.ofFiles(config.cursor(), folder.origin());
      if (track.equals(stored.committed().track())
          && !value.isAbove(stored.committed().watermark())) {
        return rewind(stored, "set", value, track, Map.of());
      }
      Map<String, String> chunks = new HashMap<>();
      ReadPosition position =
          new LoadedFilesEditor(backends, stored).at(value, folder.list(), chunks);
      return new Edit(
          stored, "set", new EntityProgress(track, position, Map.of()), chunks, List.of());
    }
  }

  /** Goes back to the watermark that a run left. */
  public Edit rollback(EntityState stored, String run) {
    if (!ChangeLogGroup.positionsOf(stored).isEmpty()) {
      throw fixedByLog(stored);
    }
    List<WatermarkChange> history;
    try (StateStore store = backends.state()) {
      history = store.history(stored.key());
    }
    String show = Problem.command("state", "show", stored.key());
    CursorValue value =
        history.stream()
            .filter(change -> change.action().equals("run") && change.by().equals(run))
            .flatMap(change -> Stream.ofNullable(change.after()))
            .reduce((earlier, later) -> later)
            .orElseThrow(
                () ->
                    new TidemarkException(
                        ErrorCode.UNKNOWN_NAME,
                        "no run "
                            + Problem.quote(run)
                            + " has left a watermark for "
                            + stored.key(),
                        "choose a run that " + show + " lists"));
    CursorValue now = stored.committed().watermark();
    if (now == null || now.type() != value.type() || value.isAbove(now)) {
      throw new TidemarkException(
          ErrorCode.USAGE,
          "that run left "
              + stored.key()
              + " at "
              + value
              + ", which is not behind where it is now",
          "to skip rows on purpose, use "
              + Problem.command("state", "set", stored.key(), "--value", value.toString()));
    }
    Map<String, EntityProgress.SinkState> sinks = new TreeMap<>(stored.committed().sinks());
    sinks.replaceAll((key, sink) -> sink.at(null));
    return rewind(stored, "rollback", value, requireNonNull(stored.committed().track()), sinks);
  }

  /** Forgets the rows past a value, and keeps what is known of those up to it. */
  private Edit rewind(
      EntityState stored,
      String action,
      CursorValue value,
      EntityProgress.Basis track,
      Map<String, EntityProgress.SinkState> sinks) {
    ReadPosition old = requireNonNull(stored.committed().position());
    boolean stays = value.equals(old.watermark());
    List<Problem> warnings =
        warnings(
            stored,
            output ->
                output.write().strategy() == WriteStrategy.APPEND
                    && !(stays && old.equals(stored.committed().positionOf(output.key()))),
            "the rows of " + stored.key() + " past " + value);
    if (stays) {
      return new Edit(stored, action, new EntityProgress(track, old, sinks), Map.of(), warnings);
    }
    Map<String, String> chunks = new HashMap<>();
    if (old.files() != null) {
      ReadPosition files = new LoadedFilesEditor(backends, stored).at(value, List.of(), chunks);
      return new Edit(stored, action, new EntityProgress(track, files, sinks), chunks, warnings);
    }
    String id = remember(stored, Interval.upTo(Bound.including(value)), chunks);
    ReadPosition position =
        new ReadPosition(
            value,
            Bound.lowest(old.floor(), Bound.excluding(value)),
            id,
            old.fingerprinted(),
            old.pins(),
            old.horizon(),
            null,
            old.nulls(),
            0);
    return new Edit(stored, action, new EntityProgress(track, position, sinks), chunks, warnings);
  }

  /** Makes a chunk of the stored fingerprints that lie in an interval, if there are any. */
  private @Nullable String remember(EntityState stored, Interval kept, Map<String, String> chunks) {
    String old = requireNonNull(stored.committed().position()).seen();
    try (StateStore store = backends.state()) {
      List<RowFingerprint> rows =
          RowFingerprint.decode(
              old == null ? "" : store.chunk(stored.key(), old),
              requireNonNull(stored.committed().track()).type());
      return RowFingerprint.store(
          rows.stream().filter(row -> kept.contains(row.cursor())).toList(), chunks);
    }
  }

  private List<Problem> warnings(EntityState stored, Predicate<FlowOutput> doubles, String rows) {
    return project.flows().stream()
        .flatMap(
            flow ->
                flow.inputs().stream()
                    .filter(
                        input ->
                            (input.isIncremental()
                                    || (input.read().sync().isAuto()
                                        && stored.committed().track() != null))
                                && input.key().toString().equals(stored.key()))
                    .flatMap(input -> flow.outputsOf(input).stream()))
        .filter(doubles)
        .map(output -> output.deliveredAgain(rows))
        .toList();
  }

  private FlowInput inputOf(EntityState stored) {
    return project.flows().stream()
        .filter(flow -> flow.keys().contains(stored.key()))
        .map(new AutoModeResolver(backends, listener)::resolve)
        .flatMap(flow -> flow.inputs().stream())
        .filter(each -> each.isIncremental() && each.key().toString().equals(stored.key()))
        .findFirst()
        .orElseThrow(
            () ->
                new TidemarkException(
                    ErrorCode.USAGE,
                    stored.key() + " is not read incrementally, so it has no watermark",
                    "give it a cursor first"));
  }

  /** The cursor as the source has it now, or as state last knew it if the source cannot say. */
  private CursorConfig configOf(EntityState stored, FlowInput input) {
    try (Source source = backends.source(input.read())) {
      return CursorConfig.of(
          input, SourceProjection.cursorOf(input, source.describe().columns()).orElseThrow());
    } catch (TidemarkException e) {
      String name = input.cursor().orElseThrow();
      EntityProgress.Basis track = stored.committed().track();
      if (track != null && track.cursor().equalsIgnoreCase(name)) {
        return new CursorConfig(
            input,
            new Cursor(
                track.cursor(),
                track.type(),
                null,
                input.read().sync().options().find(SyncOptions.TIMEZONE).orElse(null)));
      }
      // A folder may have no files yet.
      return CursorConfig.of(
          input,
          input
              .read()
              .declaration(name)
              .filter(declared -> e.problem().code() == ErrorCode.MISSING_COLUMN)
              .orElseThrow(() -> e)
              .column());
    }
  }
}
