package dev.tidemark.cli.output;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.core.connector.RowCounts;
import dev.tidemark.pipelines.verify.VerifyResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** What {@code verify} found, as text and as JSON. */
public final class VerifyResultFormatter {
  private VerifyResultFormatter() {}

  private static Map<String, VerifyResult.Keys> kinds(VerifyResult verdict) {
    Map<String, VerifyResult.Keys> kinds = new LinkedHashMap<>();
    kinds.put("missing", verdict.missing());
    kinds.put("extra", verdict.extra());
    kinds.put("different", verdict.different());
    return kinds;
  }

  public static List<String> lines(VerifyResult verdict) {
    StringJoiner summary =
        new StringJoiner("; ", verdict.sink() + ": ", "")
            .add(DisplayFormat.count(verdict.compared(), "row") + " compared");
    summary.add(
        verdict.differences() == 0
            ? "equal"
            : kinds(verdict).entrySet().stream()
                .map(kind -> DisplayFormat.number(kind.getValue().count()) + " " + kind.getKey())
                .collect(joining(", ")));
    if (verdict.waiting() > 0) {
      summary.add(DisplayFormat.number(verdict.waiting()) + " not due yet");
    }
    List<String> lines =
        new ArrayList<>(List.of(summary.add(DisplayFormat.time(verdict.took())).toString()));
    kinds(verdict)
        .forEach(
            (kind, keys) -> {
              keys.first()
                  .forEach(
                      values ->
                          lines.add(
                              "  "
                                  + kind
                                  + ": "
                                  + IntStream.range(0, values.size())
                                      .mapToObj(i -> verdict.key().get(i) + " = " + values.get(i))
                                      .collect(joining(", "))));
              if (keys.count() > keys.first().size()) {
                lines.add(
                    "  "
                        + kind
                        + ": "
                        + DisplayFormat.number(keys.count() - keys.first().size())
                        + " more, which --limit would list");
              }
            });
    RowCounts mended = verdict.repaired();
    if (mended != null) {
      lines.add("  repaired: " + DisplayFormat.changes(mended));
    }
    return lines;
  }

  public static String json(List<VerifyResult> verdicts) {
    ArrayNode all = JsonNodeFactory.instance.arrayNode();
    for (VerifyResult verdict : verdicts) {
      ObjectNode object =
          all.addObject()
              .put("sink", verdict.sink())
              .put("compared", verdict.compared())
              .put("waiting", verdict.waiting());
      kinds(verdict)
          .forEach(
              (kind, keys) -> {
                ArrayNode listed =
                    object.putObject(kind).put("count", keys.count()).putArray("keys");
                for (List<String> values : keys.first()) {
                  ObjectNode key = listed.addObject();
                  IntStream.range(0, values.size())
                      .forEach(i -> key.put(verdict.key().get(i), values.get(i)));
                }
              });
      object
          .put("repaired", verdict.repaired() != null)
          .put("durationMs", verdict.took().toMillis());
    }
    return all.toString();
  }
}
