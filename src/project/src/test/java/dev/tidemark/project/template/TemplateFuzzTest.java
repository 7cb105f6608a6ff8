package dev.tidemark.project.template;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.problem.FileLine;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TemplateFuzzTest {
  private static final FileLine ANYWHERE = FileLine.of("p.sql");
  private static final List<String> CHARACTERS =
      List.of(
          "a", "'", "\"", "\\", "n", "\n", "\r", "\t", " ", "$", "${", "${X}", "{{", "}}", "{%",
          "--", "/*", ",", ")", "é", "🙂", "\uE000", "\u001B");

  private final Random random = new Random(5);

  @Test
  void aWellFormedCallReadsBackAsItWasWritten() {
    for (int round = 0; round < 3000; round++) {
      List<Object> arguments = Stream.generate(() -> value(0)).limit(random.nextInt(3)).toList();
      Map<String, Object> options = map(0);
      String call =
          Stream.concat(arguments.stream().map(this::written), entries(options))
              .collect(
                  joining(
                      gap() + "," + gap(),
                      "{{" + gap() + "f(" + gap(),
                      gap() + ")" + gap() + "}}"));
      List<TemplateSegment> segments = TemplateParser.parse("p.sql", "SELECT\n" + call + " x");
      TemplateSegment.Call read = (TemplateSegment.Call) segments.get(1);
      assertThat(
          call,
          List.of(
              segments.get(0),
              read.arguments().stream().map(TemplateFuzzTest::plain).toList(),
              plain(read.options()),
              read.lineBreaks(),
              segments.get(2)),
          contains(
              new TemplateSegment.Text("SELECT\n"),
              arguments,
              options,
              (int) call.chars().filter(c -> c == '\n').count(),
              new TemplateSegment.Text(" x")));
    }
  }

  private Object value(int depth) {
    return switch (random.nextInt(depth < 4 ? 4 : 2)) {
      case 0 ->
          Stream.generate(() -> CHARACTERS.get(random.nextInt(CHARACTERS.size())))
              .limit(random.nextInt(6))
              .collect(joining());
      case 1 -> List.of("true", "false", "-1.50", "007").get(random.nextInt(4));
      case 2 -> Stream.generate(() -> value(depth + 1)).limit(random.nextInt(3)).toList();
      default -> map(depth + 1);
    };
  }

  private Map<String, Object> map(int depth) {
    Map<String, Object> map = new LinkedHashMap<>();
    random
        .ints(random.nextInt(3), 0, 5)
        .boxed()
        .toList()
        .forEach(i -> map.put(List.of("k", "true", "_1", "if", "end").get(i), value(depth)));
    return map;
  }

  private String gap() {
    return List.of("", " ", "\n", "\t ").get(random.nextInt(4));
  }

  private Stream<String> entries(Map<?, ?> map) {
    return map.entrySet().stream()
        .map(entry -> entry.getKey() + gap() + ":" + gap() + written(entry.getValue()));
  }

  private String written(Object value) {
    if (value instanceof String text) {
      return text.matches("true|false|[-.\\d]{3,}") ? text : TemplateParser.quote(text);
    }
    return value instanceof List<?> list
        ? list.stream().map(this::written).collect(joining("," + gap(), "[", "]"))
        : entries((Map<?, ?>) value).collect(joining("," + gap(), "{" + gap(), gap() + "}"));
  }

  private static Object plain(ConfigNode node) {
    if (node instanceof ConfigNode.Mapping map) {
      return map.entries().stream()
          .collect(Collectors.toMap(ConfigNode.Entry::key, entry -> plain(entry.value())));
    }
    return node instanceof ConfigNode.Sequence list
        ? list.items().stream().map(TemplateFuzzTest::plain).toList()
        : EnvironmentVariables.expand(((ConfigNode.Scalar) node).text(), ANYWHERE);
  }
}
