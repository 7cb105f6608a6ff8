package dev.tidemark.project.unattended;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.engine.backend.Backends;
import dev.tidemark.project.ProjectSettings;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Tells the webhook which entities have started failing, and which have recovered. A note in state
 * holds what the webhook was last told, so that runs from a scheduler do not repeat it.
 */
final class FailureNotifier {
  /** Stands for the whole project, when it cannot be loaded. */
  static final String PROJECT = "project";

  private static final String NOTES = ".notified";
  private static final String FAILING = "failing";
  private static final String RECOVERED = "recovered";
  private static final int NAMES_IN_TEXT = 10;

  /** A webhook that is down would otherwise slow every run by its timeout. */
  private static final Duration PAUSE_AFTER_REFUSAL = Duration.ofSeconds(30);

  /** By entity, what the webhook was last told. It stands in for the notes while state is down. */
  private final Map<String, String> told = new HashMap<>();

  /**
   * By entity, the news that the webhook has not taken yet: an error's code, or nothing for a
   * recovery.
   */
  private final Map<String, Optional<String>> news = new TreeMap<>();

  private Instant nextAttempt = Instant.MIN;

  /**
   * Posts what has changed.
   *
   * @param outcomes by entity, the code of its error, or nothing if it has succeeded
   * @param isComplete whether an entity that has no outcome is no longer part of the project
   */
  void update(
      URI url,
      Backends backends,
      Map<String, Optional<String>> outcomes,
      boolean isComplete,
      Consumer<Problem> warn) {
    new ProblemCollector().check(() -> backends.readNotes(NOTES).forEach(told::putIfAbsent));
    told.keySet().stream()
        .filter(key -> isComplete && !outcomes.containsKey(key))
        .forEach(key -> news.put(key, Optional.empty()));
    news.putAll(outcomes);
    news.entrySet()
        .removeIf(each -> each.getValue().isPresent() == FAILING.equals(told.get(each.getKey())));
    for (String event : List.of(FAILING, RECOVERED)) {
      List<String> keys =
          news.keySet().stream()
              .filter(key -> requireNonNull(news.get(key)).isPresent() == event.equals(FAILING))
              .toList();
      if (!keys.isEmpty() && Instant.now().isAfter(nextAttempt)) {
        WebhookClient.post(url, message(backends.project(), event, keys))
            .ifPresentOrElse(
                why -> refused(why, warn),
                () -> keys.forEach(key -> remember(backends, key, event)));
      }
    }
  }

  private void refused(String why, Consumer<Problem> warn) {
    nextAttempt = Instant.now().plus(PAUSE_AFTER_REFUSAL);
    warn.accept(
        new Problem(
            ErrorCode.NOT_NOTIFIED,
            "the webhook was not told of a change, because " + why,
            FileLine.of(ProjectSettings.FILE),
            "check 'notify.webhook'; a later run tries again"));
  }

  private void remember(Backends backends, String key, String event) {
    told.put(key, event);
    news.remove(key);
    new ProblemCollector().check(() -> backends.putNote(NOTES, key, event));
  }

  /** An error's own message may quote a row, so only its code and the code's meaning are sent. */
  private JsonNode message(String project, String event, List<String> keys) {
    ObjectNode message = JsonNodeFactory.instance.objectNode();
    String names =
        keys.stream().limit(NAMES_IN_TEXT).collect(joining(", "))
            + (keys.size() > NAMES_IN_TEXT
                ? " and " + (keys.size() - NAMES_IN_TEXT) + " more"
                : "");
    Set<String> codes =
        keys.stream().flatMap(key -> requireNonNull(news.get(key)).stream()).collect(toSet());
    String causes =
        Stream.of(ErrorCode.values())
            .filter(code -> codes.contains(code.id()))
            .map(code -> " " + code.id() + ": " + code.meaning())
            .collect(joining());
    String text =
        "Tidemark project "
            + project
            + ": "
            + names
            + (event.equals(FAILING) ? " started failing." : " recovered.")
            + causes;
    // Chat tools read <...> as a link or a mention.
    message.put("text", text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"));
    message
        .put("event", event)
        .put("project", project)
        .put("at", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
    ArrayNode entities = message.putArray("entities");
    keys.forEach(
        key ->
            entities
                .addObject()
                .put("name", key)
                .put("errorCode", requireNonNull(news.get(key)).orElse(null)));
    return message;
  }
}
