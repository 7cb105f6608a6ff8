package dev.tidemark.project.unattended;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.engine.backend.Backends;
import dev.tidemark.engine.run.RunHistoryFolder;
import dev.tidemark.engine.run.RunHistoryRecorder;
import dev.tidemark.project.LoadedProject;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.progress.ProgressListener;
import dev.tidemark.state.RunRecord;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one run passes on to the next in the same process. A single run is a series of one. */
public final class RunSeries {
  /** How long a warning about a lasting condition is not repeated. */
  private static final Duration REMINDER = Duration.ofHours(1);

  /** Is told of each run. */
  public interface Observer {
    default void runBegins(LoadedProject project) {}

    void runEnded(LoadedProject project, Backends backends, RunRecord run);
  }

  private record Alerts(URI webhook, Backends backends) {}

  private final @Nullable RunHistoryFolder history;
  private final EntityBackoff backoff;
  private final BooleanSupplier isStopping;
  private final Observer observer;
  private final FailureNotifier notifier = new FailureNotifier();
  private final Map<Problem, Instant> warned = new HashMap<>();
  private @Nullable Alerts alerts;
  private List<String> entities = List.of();

  /**
   * Starts a series.
   *
   * @param interval the time between runs; null for a single run
   * @param isStopping whether no further flow should start
   */
  public RunSeries(@Nullable Duration interval, BooleanSupplier isStopping, Observer observer) {
    history = interval == null ? null : new RunHistoryFolder();
    backoff = new EntityBackoff(requireNonNullElse(interval, Duration.ZERO));
    this.isStopping = isStopping;
    this.observer = observer;
  }

  public static RunSeries ofOne() {
    return new RunSeries(null, () -> false, (project, backends, run) -> {});
  }

  public boolean repeats() {
    return history != null;
  }

  public boolean isStopping() {
    return isStopping.getAsBoolean();
  }

  /**
   * Begins a run, and returns its recorder.
   *
   * @param chosen every entity that the run was asked to load
   */
  public RunHistoryRecorder begin(
      LoadedProject project, Backends backends, List<String> chosen, ProgressListener listener) {
    alerts = project.settings().webhookUrl().map(url -> new Alerts(url, backends)).orElse(null);
    entities = chosen;
    observer.runBegins(project);
    backoff.succeeded(FailureNotifier.PROJECT);
    return new RunHistoryRecorder(project.spec().run(), backends, listener, history);
  }

  /** Whether an entity has waited long enough since its last failure. */
  public boolean isDue(String key) {
    return !backoff.dueAt(key).isAfter(Instant.now());
  }

  /** The earliest time at which a run would have anything to try. */
  public Instant nextDue() {
    Instant entity =
        entities.stream().map(backoff::dueAt).min(Comparator.naturalOrder()).orElse(Instant.MIN);
    return Collections.max(List.of(entity, backoff.dueAt(FailureNotifier.PROJECT)));
  }

  /** Whether to show a warning that an earlier run may have shown. */
  public synchronized boolean isNews(Problem warning) {
    Instant now = Instant.now();
    warned.values().removeIf(shown -> shown.plus(REMINDER).isBefore(now));
    return WarningKinds.isEvent(warning) || warned.putIfAbsent(warning, now) == null;
  }

  /** Ends a run. {@code isOfAll} says whether it was asked to load the whole project. */
  public void end(
      LoadedProject project,
      Backends backends,
      RunRecord run,
      boolean isOfAll,
      Consumer<Problem> warn) {
    Map<String, Optional<String>> outcomes =
        new HashMap<>(Map.of(FailureNotifier.PROJECT, Optional.empty()));
    for (RunRecord.Entity entity : run.entities()) {
      Optional<String> code = entity.errors().stream().map(RunRecord.Fault::code).findFirst();
      if (code.isEmpty()) {
        backoff.succeeded(entity.key());
      } else {
        backoff.failed(entity.key(), Instant.parse(run.startedAt()).plusMillis(run.durationMs()));
      }
      if (code.filter(Set.of(ErrorCode.BUSY.id(), ErrorCode.CANCELLED.id())::contains).isEmpty()) {
        outcomes.put(entity.key(), code);
      }
    }
    observer.runEnded(project, backends, run);
    notify(outcomes, isOfAll && outcomes.keySet().containsAll(entities), warn);
  }

  /** Notes a run that could not begin. The webhook is the one that the last run had. */
  public void failedToBegin(Problem problem, Consumer<Problem> warn) {
    backoff.failed(FailureNotifier.PROJECT, Instant.now());
    notify(Map.of(FailureNotifier.PROJECT, Optional.of(problem.code().id())), false, warn);
  }

  private void notify(
      Map<String, Optional<String>> outcomes, boolean isComplete, Consumer<Problem> warn) {
    if (alerts != null) {
      notifier.update(alerts.webhook(), alerts.backends(), outcomes, isComplete, warn);
    }
  }
}
