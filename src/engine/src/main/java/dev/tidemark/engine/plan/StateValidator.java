package dev.tidemark.engine.plan;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tidemark.engine.backend.FailureContext;
import dev.tidemark.engine.cursor.CursorConfig;
import dev.tidemark.engine.flow.FlowInput;
import dev.tidemark.engine.flow.FlowOutput;
import dev.tidemark.engine.job.Job;
import dev.tidemark.engine.job.JobRequest;
import dev.tidemark.engine.log.ChangeLogGroup;
import dev.tidemark.spi.SinkLedger;
import dev.tidemark.spi.cursor.CursorValue;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.WriteStrategy;
import dev.tidemark.state.EntityProgress;
import dev.tidemark.state.EntityState;
import dev.tidemark.state.ReadPosition;
import dev.tidemark.state.StateJson;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether stored state still describes an entity and its sinks, and so where a job starts.
 */
record StateValidator(
    Job job, Map<String, SinkLedger> ledgers, Consumer<Problem> warn, LoadMetadata notes) {
  /** For a full read, or a query with no source. */
  StartingState ofFull(EntityState stored, List<FlowOutput> outputs) {
    boolean wasIncremental = stored.committed().track() != null;
    if (wasIncremental) {
      warn.accept(
          new Problem(
              ErrorCode.STARTED_OVER,
              stored.key() + " is now read in full, so its watermark is dropped",
              ifMeant(stored)));
    }
    return starting(
        stored,
        null,
        wasIncremental || job.request().fullRefresh() ? EntityProgress.NONE : stored.committed(),
        outputs);
  }

  StartingState ofIncremental(
      EntityState stored, CursorConfig config, String origin, List<FlowOutput> outputs) {
    EntityProgress.Basis track =
        config.input().usesModifiedTime()
            ? EntityProgress.Basis.ofFiles(config.cursor(), origin)
            : EntityProgress.Basis.of(config.cursor(), origin);
    return incremental(
        track, stored, config.input(), outputs, () -> withoutRecord(stored.key(), config, outputs));
  }

  /** With no record, a snapshot brings any sink in line. */
  StartingState ofLog(
      EntityState stored, FlowInput input, EntityProgress.Basis track, List<FlowOutput> outputs) {
    return incremental(track, stored, input, outputs, () -> EntityProgress.NONE);
  }

  /**
   * Whether an entity has been loaded before, by its state or by the ledger of any of its sinks.
   */
  boolean wasLoaded(EntityState stored, List<FlowOutput> outputs) {
    return stored.committed().position() != null
        || outputs.stream().anyMatch(output -> ledger(output).lastCommit() != null);
  }

  private static String ifMeant(EntityState stored) {
    return !ChangeLogGroup.positionsOf(stored).isEmpty()
        ? "if that is meant, run "
            + Problem.command("cdc", "drop", stored.key())
            + ", so that the server keeps no log for it"
        : "none is needed if that is meant";
  }

  private StartingState incremental(
      EntityProgress.Basis track,
      EntityState stored,
      FlowInput input,
      List<FlowOutput> outputs,
      Supplier<EntityProgress> unrecorded) {
    if (job.request().fullRefresh()) {
      return startOver(stored, track, outputs);
    }
    EntityProgress before = stored.exists() ? stored.committed() : unrecorded.get();
    EntityProgress.Basis old = before.track();
    if (old == null ? !before.sinks().isEmpty() : !old.hasSameMode(track)) {
      String change =
          old == null
              ? " was read in full until now"
              : old.mode() != null
                  ? (old.isLog() ? " followed its change log" : " went by modified time")
                      + " until now"
                  : " had the cursor " + Problem.quote(old.cursor()) + " until now";
      warn.accept(
          new Problem(
              ErrorCode.STARTED_OVER,
              stored.key() + change + ", so it is reset and loads from the start",
              input.cursorPlace(),
              ifMeant(stored)));
      return startOver(stored, track, outputs);
    }
    if (old != null && !before.positions().isEmpty()) {
      requireSameTrack(input, old, track);
      outputs.forEach(
          output ->
              FailureContext.of(output.write())
                  .run(() -> requireInStep(stored.key(), before, output)));
    }
    return starting(stored, track, before, outputs);
  }

  private StartingState startOver(
      EntityState stored, EntityProgress.Basis track, List<FlowOutput> outputs) {
    outputs.stream()
        .filter(output -> output.duplicatesOnReset() && ledger(output).lastCommit() != null)
        .forEach(output -> warn.accept(output.deliveredAgain("the rows of " + stored.key())));
    return starting(stored, track, EntityProgress.NONE, outputs);
  }

  private StartingState starting(
      EntityState stored,
      EntityProgress.@Nullable Basis track,
      EntityProgress from,
      List<FlowOutput> outputs) {
    // A job that leaves out a full read's other sinks must not forget them.
    Map<String, EntityProgress.SinkState> sinks =
        new TreeMap<>(track == null ? from.sinks() : Map.of());
    for (FlowOutput output : outputs) {
      EntityProgress.SinkState known = from.sinks().get(output.key());
      SinkLedger ledger = ledger(output);
      sinks.put(
          output.key(),
          new EntityProgress.SinkState(
              ledger.lastCommit(),
              ledger.epoch(),
              known == null ? Map.of() : known.columns(),
              known == null ? null : known.ahead()));
    }
    return new StartingState(
        stored,
        new EntityProgress(track, from.position(), sinks),
        outputs.stream().map(FlowOutput::key).toList());
  }

  /** With no record, this is a first run only if no sink says otherwise. */
  private EntityProgress withoutRecord(String key, CursorConfig config, List<FlowOutput> outputs) {
    for (FlowOutput output : outputs) {
      if (output.write().strategy() == WriteStrategy.APPEND
          && ledger(output).lastCommit() != null) {
        FailureContext.of(output.write())
            .run(
                () -> {
                  throw outOfStep(
                      "there is no state for "
                          + key
                          + ", but "
                          + output.key()
                          + " holds earlier commits, and could get their rows again",
                      resume(key, output));
                });
      }
    }
    JobRequest.ImportedWatermark inherited = job.request().inherited().get(key);
    if (inherited == null) {
      return EntityProgress.NONE;
    }
    if (!inherited.cursor().equalsIgnoreCase(config.cursor().column())) {
      return new EntityProgress(
          new EntityProgress.Basis(inherited.cursor(), config.cursor().type(), null, null),
          null,
          Map.of());
    }
    CursorValue value =
        config.parse("the watermark of " + key, inherited.value(), inherited.place());
    return new EntityProgress(
        EntityProgress.Basis.of(config.cursor(), null), ReadPosition.after(value), Map.of());
  }

  private static void requireSameTrack(
      FlowInput input, EntityProgress.Basis old, EntityProgress.Basis now) {
    String key = input.key().toString();
    String fix =
        "load it from the start with "
            + Problem.command("reset", key)
            + (now.isLog() ? "" : ", or go on from a value with " + stateSet(key, "V"));
    if (!old.isFrom(requireNonNull(now.origin()))) {
      throw outOfStep(
          key + " is now read from " + now.origin() + ", but its watermark is from " + old.origin(),
          "point the connection back; or " + fix);
    }
    if (old.type() != now.type() || !Objects.equals(old.zone(), now.zone())) {
      throw outOfStep(
          "the cursor "
              + Problem.quote(now.cursor())
              + " of "
              + key
              + " was "
              + describe(old)
              + " and is now "
              + describe(now)
              + ", so its watermark cannot be compared",
          fix);
    }
  }

  private static String describe(EntityProgress.Basis track) {
    return track.type().label() + (track.zone() == null ? "" : " in " + track.zone());
  }

  private void requireInStep(String key, EntityProgress before, FlowOutput output) {
    // After an edit of the watermark no sink is listed, and any is accepted.
    if (before.sinks().isEmpty() || before.positionOf(output.key()) == null) {
      return;
    }
    EntityProgress.SinkState known = before.sinks().get(output.key());
    SinkLedger ledger = ledger(output);
    boolean isLog = requireNonNull(before.track()).isLog();
    String reload =
        "load all rows with "
            + output.refreshCommand()
            + (isLog
                ? ""
                : ", or accept only new ones with "
                    + stateSet(key, Objects.toString(before.watermark(), "V")));
    if (known == null) {
      throw outOfStep(
          output.key()
              + " is a new sink of "
              + key
              + ", and would get only the rows past the watermark",
          reload);
    }
    if (Objects.equals(known.commit(), ledger.lastCommit())
        || (known.commit() == null && known.epoch() == ledger.epoch())) {
      return;
    }
    if (ledger.lastCommit() == null || ledger.epoch() <= known.epoch()) {
      throw outOfStep(
          output.key()
              + " no longer has what was loaded from "
              + key
              + ": it was "
              + (ledger.lastCommit() == null ? "removed or emptied" : "replaced or restored")
              + ", and would get only the rows past the watermark",
          reload);
    }
    if (output.write().strategy() == WriteStrategy.APPEND
        || (isLog && output.write().strategy() == WriteStrategy.SCD2)) {
      throw outOfStep(
          output.key()
              + " holds a later commit than the state of "
              + key
              + " knows of, and would get its rows again",
          isLog ? "restore the state, or " + reload : resume(key, output));
    }
  }

  /**
   * The watermark that a sink's ledger has for an entity, which is empty text if no row had one.
   */
  private Optional<String> watermarkInLedger(String key, FlowOutput output) {
    JsonNode held =
        StateJson.read(ledger(output).position(), JsonNode.class, "the ledger of " + output.key());
    // An entity that was renamed is there under its old key.
    boolean onlyOne = held.size() == 1 && job.flow().incrementalInputsOf(output).size() == 1;
    return Optional.ofNullable(onlyOne ? held.iterator().next() : held.get(key))
        .map(JsonNode::asText);
  }

  private String resume(String key, FlowOutput output) {
    String value = watermarkInLedger(key, output).filter(text -> !text.isEmpty()).orElse("V");
    return "restore the state; or go on from where that sink is with "
        + stateSet(key, value)
        + "; or load everything again with "
        + Problem.command("reset", key);
  }

  private static String stateSet(String key, String value) {
    return Problem.command("state", "set", key, "--value", value);
  }

  private SinkLedger ledger(FlowOutput output) {
    return requireNonNull(ledgers.get(output.key()));
  }

  private static TidemarkException outOfStep(String what, String fix) {
    return new TidemarkException(ErrorCode.OUT_OF_STEP, what, fix);
  }
}
