package dev.tidemark.project.template;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateTest {
  private static List<TemplateSegment.Call> calls(String text) {
    return TemplateParser.parse("p.sql", text).stream()
        .filter(TemplateSegment.Call.class::isInstance)
        .map(TemplateSegment.Call.class::cast)
        .toList();
  }

  @Test
  void aCallSpansLinesAndNestsListsAndMaps() {
    TemplateSegment.Call call =
        calls("\n{{ source('a', \"b\",\n sync: { mode: 'full', n: [1, true,] }) }}").get(0);

    assertThat(
        List.of(call.name(), call.arguments().size(), call.place().line(), call.lineBreaks()),
        contains("source", 2, 2L, 1));
    assertThat(
        ((ConfigNode.Sequence) call.options().section("sync").get("n").orElseThrow()).items(),
        hasSize(2));
  }

  @Test
  void commentsAndArrayLiteralsHoldNoCalls() {
    assertThat(
        calls("-- {{ a() }}\n/* {{ b() }} */ SELECT '{{1,2}}', '{{ c() }}'").stream()
            .map(TemplateSegment.Call::name)
            .toList(),
        contains("c"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT /* all */* FROM",
        "/* a /* b */ {{ no() }} */",
        "SELECT $$--$$,",
        "SELECT $x$ $$ /* $x$,",
        "SELECT a$b$c -- {{ no() }}\n"
      })
  void commentsAndStringsEndWhereTheyDoInSql(String before) {
    assertThat(
        calls(before + " {{ yes() }}").stream().map(TemplateSegment.Call::name).toList(),
        contains("yes"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "{{ a( }}|TM107",
        "{{ a('b) }}|a closing '",
        "{{ a(k: 1, k: 2) }}|twice",
        "{{ a()|expected }}",
        "{% for x %}|control flow",
        "{{ end }}|control flow"
      })
  void aMalformedCallIsExplained(String text, String message) {
    assertThat(
        assertThrows(TidemarkException.class, () -> calls(text)).getMessage(),
        allOf(containsString(message), containsString("p.sql:1")));
  }
}
