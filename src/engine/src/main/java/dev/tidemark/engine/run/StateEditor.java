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
import dev.tidemark.spi.cursor.CursorType;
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
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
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
 * Makes manual edits of state. An edit takes the lease, first recovers any open commit, and is
 * recorded in the history. No edit changes the rows of a target.
 */
public record StateEditor(ProjectSpec project, Backends backends, ProgressListener listener) {
  /**
   * An edit that is prepared but not yet applied, so that the user can confirm it first.
   *
   * @param warnings one for each sink that would get rows again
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
   * Applies either all of the edits, or none.
   *
   * @param edit prepares the edit of one record
   * @param consent is shown all the edits, and may throw to cancel them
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
      List<StateStore.Update> updates = new ArrayList<>();
      for (Edit each : agreed) {
        CursorValue before = each.stored().committed().watermark();
        WatermarkChange change =
            new WatermarkChange(at, each.action(), user, before, each.next().watermark());
        EntityState next = each.stored().withCommitted(each.next());
        updates.add(new StateStore.Update(next, each.chunks(), change));
      }
      if (!store.compareAndSet(updates)) {
        throw new TidemarkException(
            ErrorCode.OVERTAKEN,
            "a run changed the state meanwhile, so nothing was edited",
            "try again");
      }
      return agreed;
    }
  }

  /** Stores an empty record. A missing record could also mean that state was lost. */
  public Edit reset(EntityState stored, String action) {
    List<Problem> warnings =
        warnings(stored, FlowOutput::duplicatesOnReset, "all the rows of " + stored.key());
    return new Edit(stored, action, EntityProgress.NONE, Map.of(), warnings);
  }

  /** Marks every row up to and including a value as delivered to all sinks of the entity. */
  public Edit set(EntityState stored, String text) {
    FlowInput input = inputOf(stored);
    if (input.followsLog()) {
      throw refuseLogEdit(stored);
    }
    if (input.usesModifiedTime()) {
      return setFiles(stored, input, text);
    }
    CursorConfig config = configOf(stored, input);
    CursorValue value = config.parse("--value", text, null);
    CursorValue before = stored.committed().watermark();

    EntityProgress.Basis basis = EntityProgress.Basis.of(config.cursor(), null);
    EntityProgress.Basis old = stored.committed().track();
    boolean sameCursor =
        before != null
            && old != null
            && old.hasSameMode(basis)
            && old.type() == basis.type()
            && Objects.equals(old.zone(), basis.zone());
    if (sameCursor && !value.isAbove(before)) {
      return rewind(stored, "set", value, basis, Map.of());
    }
    if (!sameCursor) {
      return jumpTo(stored, basis, ReadPosition.after(value), Map.of());
    }
    // Keep the fingerprints of delivered rows that are dated in the future.
    ReadPosition last = requireNonNull(stored.committed().position());
    Map<String, String> chunks = new HashMap<>();
    String seen = keepFingerprints(stored, Interval.above(value), chunks);
    Bound floor = Bound.excluding(value);
    ReadPosition position =
        new ReadPosition(
            value,
            floor,
            seen,
            last.fingerprinted(),
            Map.of(),
            null,
            null,
            last.nulls(),
            last.futures());
    return jumpTo(stored, basis, position, chunks);
  }

  /** An edit that lists no sinks, so that the next run accepts any sink. */
  private static Edit jumpTo(
      EntityState stored, EntityProgress.Basis basis, ReadPosition to, Map<String, String> chunks) {
    return new Edit(stored, "set", new EntityProgress(basis, to, Map.of()), chunks, List.of());
  }

  private static TidemarkException refuseLogEdit(EntityState stored) {
    return TidemarkException.usage(
        stored.key()
            + " follows a change log, where a manual move would skip changes, or ask for changes"
            + " that the log no longer has",
        "use "
            + Problem.command("reset", stored.key())
            + ", or run with --full-refresh; either leads to a new snapshot");
  }

  /**
   * When the watermark moves forward, only the files that exist now count as loaded. A file that
   * appears later with an earlier time is still new.
   */
  private Edit setFiles(EntityState stored, FlowInput input, String text) {
    CursorConfig config = ModifiedTimeConfig.of(input).config();
    CursorValue value = config.parse("--value", text, null);
    try (Source source = backends.source(input.read())) {
      SourceFolder folder = source.folder().orElseThrow();
      EntityProgress.Basis basis = EntityProgress.Basis.ofFiles(config.cursor(), folder.origin());
      if (basis.equals(stored.committed().track())
          && !value.isAbove(stored.committed().watermark())) {
        return rewind(stored, "set", value, basis, Map.of());
      }
      Map<String, String> chunks = new HashMap<>();
      ReadPosition position =
          new LoadedFilesEditor(backends, stored).at(value, folder.list(), chunks);
      return jumpTo(stored, basis, position, chunks);
    }
  }

  /** Moves back to the watermark that an earlier run stored. */
  public Edit rollback(EntityState stored, String run) {
    if (!ChangeLogGroup.positionsOf(stored).isEmpty()) {
      throw refuseLogEdit(stored);
    }
    CursorValue value = null;
    for (WatermarkChange change : backends.askState(store -> store.history(stored.key()))) {
      if (change.action().equals("run") && change.by().equals(run) && change.after() != null) {
        value = change.after();
      }
    }
    if (value == null) {
      throw new TidemarkException(
          ErrorCode.UNKNOWN_NAME,
          "no run " + Problem.quote(run) + " has left a watermark for " + stored.key(),
          "choose a run that " + Problem.command("state", "show", stored.key()) + " lists");
    }
    CursorValue now = stored.committed().watermark();
    if (now == null || now.type() != value.type() || value.isAbove(now)) {
      throw TidemarkException.usage(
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

  /** Forgets the rows above a value, and keeps the fingerprints of the rows up to that value. */
  private Edit rewind(
      EntityState stored,
      String action,
      CursorValue value,
      EntityProgress.Basis basis,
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
      return new Edit(stored, action, new EntityProgress(basis, old, sinks), Map.of(), warnings);
    }
    Map<String, String> chunks = new HashMap<>();
    if (old.files() != null) {
      ReadPosition files = new LoadedFilesEditor(backends, stored).at(value, List.of(), chunks);
      return new Edit(stored, action, new EntityProgress(basis, files, sinks), chunks, warnings);
    }
    String id = keepFingerprints(stored, Interval.upTo(Bound.including(value)), chunks);
    Bound floor = Bound.lowest(old.floor(), Bound.excluding(value));
    ReadPosition position =
        new ReadPosition(
            value, floor, id, old.fingerprinted(), old.pins(), old.horizon(), null, old.nulls(), 0);
    return new Edit(stored, action, new EntityProgress(basis, position, sinks), chunks, warnings);
  }

  /** Stores the fingerprints within an interval as a new chunk. Returns its id, or null if none. */
  private @Nullable String keepFingerprints(
      EntityState stored, Interval kept, Map<String, String> chunks) {
    String old = requireNonNull(stored.committed().position()).seen();
    String encoded = backends.askState(store -> old == null ? "" : store.chunk(stored.key(), old));
    CursorType type = requireNonNull(stored.committed().track()).type();
    Stream<RowFingerprint> rows = RowFingerprint.decode(encoded, type).stream();
    return RowFingerprint.store(rows.filter(row -> kept.contains(row.cursor())).toList(), chunks);
  }

  private List<Problem> warnings(
      EntityState stored, Predicate<FlowOutput> getsDuplicates, String rows) {
    boolean wasIncremental = stored.committed().track() != null;
    Predicate<FlowInput> isEdited =
        input ->
            input.stateKey().equals(stored.key())
                && (input.isIncremental() || (input.read().sync().isAuto() && wasIncremental));
    return project.flows().stream()
        .flatMap(f -> f.inputs().stream().filter(isEdited).flatMap(in -> f.outputsOf(in).stream()))
        .filter(getsDuplicates)
        .map(output -> output.deliveredAgain(rows))
        .toList();
  }

  private FlowInput inputOf(EntityState stored) {
    String what = stored.key() + " is not read incrementally, so it has no watermark";
    return project.flows().stream()
        .filter(flow -> flow.keys().contains(stored.key()))
        .map(new AutoModeResolver(backends, listener)::resolve)
        .flatMap(flow -> flow.inputs().stream())
        .filter(input -> input.isIncremental() && input.stateKey().equals(stored.key()))
        .findFirst()
        .orElseThrow(() -> TidemarkException.usage(what, "give it a cursor first"));
  }

  /** Describes the cursor from the source, or from state if the source cannot be read. */
  private CursorConfig configOf(EntityState stored, FlowInput input) {
    try (Source source = backends.source(input.read())) {
      return CursorConfig.of(
          input, SourceProjection.cursorOf(input, source.describe().columns()).orElseThrow());
    } catch (TidemarkException e) {
      String name = input.cursor().orElseThrow();
      EntityProgress.Basis basis = stored.committed().track();
      if (basis != null && basis.cursor().equalsIgnoreCase(name)) {
        ZoneId zone = input.syncOptions().find(SyncOptions.TIMEZONE).orElse(null);
        return new CursorConfig(input, new Cursor(basis.cursor(), basis.type(), null, zone));
      }
      // A folder may have no files yet. Then the cursor's declared type is used.
      if (e.problem().code() != ErrorCode.MISSING_COLUMN) {
        throw e;
      }
      return CursorConfig.of(input, input.read().declaration(name).orElseThrow(() -> e).column());
    }
  }
}
