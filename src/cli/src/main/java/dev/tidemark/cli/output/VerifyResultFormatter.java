package dev.tidemark.cli.output;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.pipelines.verify.VerifyResult;
import dev.tidemark.spi.RowCounts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** What {@code verify} found, as text and as JSON. */
public final class VerifyResultFormatter {
  private VerifyResultFormatter() {}

  private static Map<String, VerifyResult.Keys> kinds(VerifyResult result) {
    Map<String, VerifyResult.Keys> kinds = new LinkedHashMap<>();
    kinds.put("missing", result.missing());
    kinds.put("extra", result.extra());
    kinds.put("different", result.different());
    return kinds;
  }

  public static List<String> lines(VerifyResult result) {
    StringJoiner summary =
        new StringJoiner("; ", result.sink() + ": ", "")
            .add(DisplayFormat.count(result.compared(), "row") + " compared");
    summary.add(
        result.differences() == 0
            ? "equal"
            : kinds(result).entrySet().stream()
                .map(kind -> DisplayFormat.number(kind.getValue().count()) + " " + kind.getKey())
                .collect(joining(", ")));
    if (result.waiting() > 0) {
      summary.add(DisplayFormat.number(result.waiting()) + " not due yet");
    }
    List<String> lines =
        new ArrayList<>(List.of(summary.add(DisplayFormat.time(result.took())).toString()));
    kinds(result)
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
                                      .mapToObj(i -> result.key().get(i) + " = " + values.get(i))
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
    RowCounts mended = result.repaired();
    if (mended != null) {
      lines.add("  repaired: " + DisplayFormat.changes(mended));
    }
    return lines;
  }

  public static String json(List<VerifyResult> results) {
    ArrayNode all = JsonNodeFactory.instance.arrayNode();
    for (VerifyResult result : results) {
      ObjectNode object =
          all.addObject()
              .put("sink", result.sink())
              .put("compared", result.compared())
              .put("waiting", result.waiting());
      kinds(result)
          .forEach(
              (kind, keys) -> {
                ArrayNode listed =
                    object.putObject(kind).put("count", keys.count()).putArray("keys");
                for (List<String> values : keys.first()) {
                  ObjectNode key = listed.addObject();
                  IntStream.range(0, values.size())
                      .forEach(i -> key.put(result.key().get(i), values.get(i)));
                }
              });
      object.put("repaired", result.repaired() != null).put("durationMs", result.took().toMillis());
    }
    return all.toString();
  }
}
