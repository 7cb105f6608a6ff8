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
import dev.tidemark.spi.cursor.Cursor;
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
 * Checks that stored state still matches an entity and its sinks, and decides where a job starts.
 */
record StateValidator(
    Job job, Map<String, SinkLedger> ledgers, Consumer<Problem> warn, LoadMetadata notes) {
  /** Stands in state for the sinks of a Beam pipeline that writes only through Beam's own. */
  private static final String OTHER_SINKS = "after()";

  /** For a full read, or a query with no source. */
  StartingState ofFull(EntityState stored, List<FlowOutput> outputs) {
    boolean wasIncremental = stored.committed().track() != null;
    if (wasIncremental) {
      warn.accept(
          new Problem(
              ErrorCode.STARTED_OVER,
              stored.key() + " is now read in full, so its watermark is dropped",
              fixIfIntended(stored)));
    }
    boolean resets = wasIncremental || job.request().fullRefresh();
    return starting(stored, null, resets ? EntityProgress.NONE : stored.committed(), outputs);
  }

  StartingState ofIncremental(
      EntityState stored, CursorConfig config, String origin, List<FlowOutput> outputs) {
    EntityProgress.Basis basis =
        config.input().usesModifiedTime()
            ? EntityProgress.Basis.ofFiles(config.cursor(), origin)
            : EntityProgress.Basis.of(config.cursor(), origin);
    Supplier<EntityProgress> unrecorded = () -> withoutRecord(stored.key(), config, outputs);
    return incremental(basis, stored, config.input(), outputs, unrecorded);
  }

  /** A change log with no state record is always safe, because a snapshot corrects any sink. */
  StartingState ofLog(
      EntityState stored, FlowInput input, EntityProgress.Basis basis, List<FlowOutput> outputs) {
    return incremental(basis, stored, input, outputs, () -> EntityProgress.NONE);
  }

  /** Whether state, or the ledger of any sink, shows that an entity was loaded before. */
  boolean wasLoaded(EntityState stored, List<FlowOutput> outputs) {
    return stored.committed().position() != null
        || outputs.stream().anyMatch(output -> ledger(output).lastCommit() != null);
  }

  private static String fixIfIntended(EntityState stored) {
    return !ChangeLogGroup.positionsOf(stored).isEmpty()
        ? "if that is meant, run "
            + Problem.command("cdc", "drop", stored.key())
            + ", so that the server keeps no log for it"
        : "none is needed if that is meant";
  }

  private StartingState incremental(
      EntityProgress.Basis basis,
      EntityState stored,
      FlowInput input,
      List<FlowOutput> outputs,
      Supplier<EntityProgress> unrecorded) {
    if (job.request().fullRefresh()) {
      return startOver(stored, basis, outputs);
    }
    EntityProgress before = stored.exists() ? stored.committed() : unrecorded.get();
    EntityProgress.Basis old = before.track();
    if (old == null ? !before.sinks().isEmpty() : !old.hasSameMode(basis)) {
      String what =
          stored.key() + describeMode(old) + " until now, so it is reset and loads from the start";
      warn.accept(
          new Problem(ErrorCode.STARTED_OVER, what, input.cursorPlace(), fixIfIntended(stored)));
      return startOver(stored, basis, outputs);
    }
    if (old != null && !before.positions().isEmpty()) {
      requireSameBasis(input, old, basis);
      if (outputs.isEmpty()) {
        requireNoOtherOwner(stored.key(), before);
      }
      for (FlowOutput output : outputs) {
        FailureContext.of(output.write()).run(() -> requireInStep(stored.key(), before, output));
      }
    }
    return starting(stored, basis, before, outputs);
  }

  private static String describeMode(EntityProgress.@Nullable Basis old) {
    if (old == null) {
      return " was read in full";
    }
    if (old.mode() == null) {
      return " had the cursor " + Problem.quote(old.cursor());
    }
    return old.isLog() ? " followed its change log" : " went by modified time";
  }

  private StartingState startOver(
      EntityState stored, EntityProgress.Basis basis, List<FlowOutput> outputs) {
    outputs.stream()
        .filter(output -> output.duplicatesOnReset() && ledger(output).lastCommit() != null)
        .forEach(output -> warn.accept(output.deliveredAgain("the rows of " + stored.key())));
    return starting(stored, basis, EntityProgress.NONE, outputs);
  }

  private StartingState starting(
      EntityState stored,
      EntityProgress.@Nullable Basis basis,
      EntityProgress from,
      List<FlowOutput> outputs) {
    // A job may leave out some sinks of a full read. Their state must be kept.
    Map<String, EntityProgress.SinkState> sinks =
        new TreeMap<>(basis == null ? from.sinks() : Map.of());
    for (FlowOutput output : outputs) {
      EntityProgress.SinkState known = from.sinks().get(output.key());
      SinkLedger ledger = ledger(output);
      Map<String, String> columns = known == null ? Map.of() : known.columns();
      ReadPosition ahead = known == null ? null : known.ahead();
      sinks.put(
          output.key(),
          new EntityProgress.SinkState(ledger.lastCommit(), ledger.epoch(), columns, ahead));
    }
    if (outputs.isEmpty() && basis != null) {
      sinks.put(OTHER_SINKS, new EntityProgress.SinkState(null, 0, Map.of(), null));
    }
    EntityProgress base = new EntityProgress(basis, from.position(), sinks);
    return new StartingState(stored, base, outputs.stream().map(FlowOutput::key).toList());
  }

  /** Without a state record, this is a first run, unless a sink's ledger shows earlier commits. */
  private EntityProgress withoutRecord(String key, CursorConfig config, List<FlowOutput> outputs) {
    outputs.forEach(out -> FailureContext.of(out.write()).run(() -> requireNoAppends(key, out)));
    JobRequest.ImportedWatermark imported = job.request().imported().get(key);
    if (imported == null) {
      return EntityProgress.NONE;
    }
    if (!imported.cursor().equalsIgnoreCase(config.cursor().column())) {
      Cursor other = Cursor.of(imported.cursor(), config.cursor().type());
      return new EntityProgress(EntityProgress.Basis.of(other, null), null, Map.of());
    }
    CursorValue value = config.parse("the watermark of " + key, imported.value(), imported.place());
    return new EntityProgress(
        EntityProgress.Basis.of(config.cursor(), null), ReadPosition.after(value), Map.of());
  }

  private void requireNoAppends(String key, FlowOutput output) {
    if (output.write().strategy() == WriteStrategy.APPEND && ledger(output).lastCommit() != null) {
      throw outOfStep(
          "there is no state for "
              + key
              + ", but "
              + output.key()
              + " holds earlier commits, and could get their rows again",
          fixToResume(key, output));
    }
  }

  private static void requireSameBasis(
      FlowInput input, EntityProgress.Basis old, EntityProgress.Basis now) {
    String key = input.stateKey();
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

  private static String describe(EntityProgress.Basis basis) {
    return basis.type().label() + (basis.zone() == null ? "" : " in " + basis.zone());
  }

  /** A commit with no sink has no ledger that would show that it takes another pipeline's rows. */
  private void requireNoOtherOwner(String key, EntityProgress before) {
    if (!before.sinks().isEmpty() && !before.sinks().containsKey(OTHER_SINKS)) {
      throw outOfStep(
          key
              + " is loaded into "
              + String.join(", ", before.sinks().keySet())
              + ", which would miss the rows that this pipeline takes",
          "give this pipeline a project with another name; or, if it replaces the other one, run "
              + stateSet(key, Objects.toString(before.watermark(), "V")));
    }
  }

  /** Refuses a sink whose ledger disagrees with state, if going on would lose or double rows. */
  private void requireInStep(String key, EntityProgress before, FlowOutput output) {
    // After a manual edit of the watermark, state lists no sinks, and every sink is accepted.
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
          isLog ? "restore the state, or " + reload : fixToResume(key, output));
    }
  }

  /** An entity's watermark in a sink's ledger. It is empty text if no row had a cursor. */
  private Optional<String> watermarkInLedger(String key, FlowOutput output) {
    JsonNode watermarks =
        StateJson.read(ledger(output).position(), JsonNode.class, "the ledger of " + output.key());
    // The ledger has a renamed entity under its old key.
    boolean onlyOne = watermarks.size() == 1 && job.flow().incrementalInputsOf(output).size() == 1;
    return Optional.ofNullable(onlyOne ? watermarks.iterator().next() : watermarks.get(key))
        .map(JsonNode::asText);
  }

  private String fixToResume(String key, FlowOutput output) {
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
