package dev.tidemark.project;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Reads a YAML file into nodes. Scalars stay text, so {@code no} and {@code 007} mean what their
 * setting says. Errors never quote the file, which may hold a password.
 */
public final class YamlReader {
  private static final int MAX_DEPTH = 32;
  private static final int MAX_NODES = 200_000;
  private static final int MAX_CHARACTERS = 16 << 20;
  private static final String BACKSLASH =
      "put the value in single quotes, where a backslash is just a backslash";
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  /**
   * Stands in for the braces of {@code ${NAME}}, which YAML would misread inside a {@code {map}}.
   */
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

  private static final Pattern MASKED = Pattern.compile("\\$\uE000(\\w+)\uE001");

  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\u2028\\u2029\\uFEFF\\uFFFE\\uFFFF]");

  /** Text that was copied from a web page has them. */
  private static final Pattern NO_BREAK_SPACE = Pattern.compile("(?m)(?:^ *+|:)\u00A0");

  private record Anchored(ConfigNode node, int size, long characters) {}

  private final String file;
  private final Iterator<Event> events;
  private final Map<String, Anchored> anchors = new HashMap<>();
  private int nodes;
  private long characters;

  private YamlReader(String file, String text) {
    this.file = file;
    String masked = VARIABLE.matcher(text).replaceAll("\\$\uE000$1\uE001");
    // With a smaller buffer, a long value takes quadratic time.
    LoadSettings settings = LoadSettings.builder().setBufferSize(masked.length() + 1).build();
    events = new Parse(settings).parseString(masked).iterator();
  }

  /** Reads the file's one document, which must be a map. */
  public static ConfigNode.Mapping read(Path directory, String file) {
    String text = ProjectFileReader.read(directory, file);
    try {
      return new YamlReader(file, text).document().asMapping(file);
    } catch (MarkedYamlEngineException e) {
      Matcher pasted = NO_BREAK_SPACE.matcher(text);
      if (pasted.find()) {
        throw malformed(
            "a no-break space stands where a plain one should",
            new FileLine(file, text.substring(0, pasted.end()).lines().count()),
            "type it again");
      }
      String problem =
          e.getProblem()
              .replaceFirst("^found character '\\\\t.*", "found a tab")
              .replaceAll("(found character|but found|escape character).*", "$1 here")
              .strip();
      throw malformed(
          problem,
          place(file, e.getProblemMark()),
          problem.contains("escape")
              ? BACKSLASH
              : "check the indentation (spaces, not tabs), quotes and brackets there");
    } catch (IllegalArgumentException e) {
      // The parser lets this out for an escape that is not a character's number.
      throw malformed("a backslash starts no valid escape", FileLine.of(file), BACKSLASH);
    } catch (YamlEngineException e) {
      throw malformed(
          String.valueOf(e.getMessage()), FileLine.of(file), "remove what is not plain text");
    }
  }

  /** A value as it is written after a key. A <code>${NAME}</code> in it stays one. */
  public static String quote(String text) {
    if (text.matches("[\\w./][\\w./-]*|\\$\\{\\w+}") && !NULLS.contains(text)) {
      return text;
    }
    return '"'
        + UNPRINTABLE
            .matcher(text.replace("\\", "\\\\").replace("\"", "\\\""))
            .replaceAll(match -> "\\\\u" + HexFormat.of().toHexDigits(match.group().charAt(0)))
        + '"';
  }

  private ConfigNode document() {
    ConfigNode root = null;
    while (events.hasNext()) {
      Event event = events.next();
      if (event instanceof NodeEvent start) {
        ConfigNode node = node(start, 0);
        if (root != null && !(node instanceof ConfigNode.Empty)) {
          throw malformed("the file has a second document", node.place(), "remove the --- line");
        }
        root = root == null ? node : root;
      }
    }
    return root == null ? new ConfigNode.Empty(FileLine.of(file)) : root;
  }

  private ConfigNode node(NodeEvent event, int depth) {
    FileLine place = place(file, event.getStartMark());
    if (depth > MAX_DEPTH || nodes > MAX_NODES) {
      throw new TidemarkException(
          ErrorCode.UNREADABLE_PROJECT,
          "the file is past the limit of 32 levels of nesting or 200,000 values, aliases included",
          place,
          "flatten it");
    }
    if (event instanceof AliasEvent alias) {
      Anchored target = anchors.get(alias.getAlias().getValue());
      if (target == null) {
        throw malformed(
            "an alias has no anchor before it", place, "quote a value that starts with *");
      }
      nodes += target.size();
      characters += target.characters();
      if (characters > MAX_CHARACTERS) {
        throw new TidemarkException(
            ErrorCode.UNREADABLE_PROJECT,
            "with its aliases written out, the file is past the limit of 16 MiB",
            place,
            "repeat the long value less often");
      }
      return target.node();
    }
    int before = nodes++;
    long charactersBefore = characters;
    ConfigNode node;
    if (event instanceof ScalarEvent scalar) {
      String text = MASKED.matcher(scalar.getValue()).replaceAll("\\${$1}");
      characters += text.length();
      node =
          scalar.isPlain() && NULLS.contains(text)
              ? new ConfigNode.Empty(place)
              : new ConfigNode.Scalar(text, place);
    } else {
      List<ConfigNode> children = new ArrayList<>();
      while (events.next() instanceof NodeEvent child) {
        children.add(node(child, depth + 1));
      }
      node =
          event.getEventId() == Event.ID.SequenceStart
              ? new ConfigNode.Sequence(children, place)
              : mapping(children, place);
    }
    event
        .getAnchor()
        .ifPresent(
            anchor ->
                anchors.put(
                    anchor.getValue(),
                    new Anchored(node, nodes - before, characters - charactersBefore)));
    return node;
  }

  private static ConfigNode mapping(List<ConfigNode> keysAndValues, FileLine place) {
    Map<String, ConfigNode.Entry> entries = new LinkedHashMap<>();
    List<ConfigNode> merged = new ArrayList<>();
    for (int i = 0; i < keysAndValues.size(); i += 2) {
      ConfigNode value = keysAndValues.get(i + 1);
      if (!(keysAndValues.get(i) instanceof ConfigNode.Scalar key)) {
        throw malformed("a key is not plain text", keysAndValues.get(i).place(), "quote it");
      }
      if (key.text().equals("<<")) {
        merged.addAll(
            value instanceof ConfigNode.Sequence several ? several.items() : List.of(value));
      } else if (entries.put(key.text(), new ConfigNode.Entry(key.text(), value, key.place()))
          != null) {
        throw malformed(
            "the key " + Problem.quote(key.text()) + " appears twice", key.place(), "keep one");
      }
    }
    merged.forEach(
        defaults ->
            defaults
                .asMapping("<<")
                .entries()
                .forEach(entry -> entries.putIfAbsent(entry.key(), entry)));
    return new ConfigNode.Mapping(List.copyOf(entries.values()), place);
  }

  private static FileLine place(String file, Optional<Mark> mark) {
    return new FileLine(file, mark.map(at -> at.getLine() + 1).orElse(0));
  }

  private static TidemarkException malformed(String why, FileLine place, String fix) {
    return new TidemarkException(ErrorCode.MALFORMED_YAML, "malformed YAML: " + why, place, fix);
  }
}
