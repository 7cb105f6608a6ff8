package dev.tidemark.spi.batch;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.spi.type.TypeNames;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueParserTest {
  private static Vector parse(String type, String text) {
    Vector vector = new Vector(TypeNames.parse(type).orElseThrow());
    ValueParser.add(vector, text);
    return vector;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "int|1e3|1000",
        "decimal(4,2)|1.500|1.50",
        "boolean|Y|true",
        "date|2024-02-29T00:00|2024-02-29",
        "timestamp|2024-01-01T09:00|2024-01-01 09:00:00",
        "timestamptz|2024-01-01 00:00:00.5+05:45|2023-12-31 18:15:00.500000+00:00",
        "time|24:00:00|24:00:00",
        "double|-inf|-Infinity",
        "date[]|[\"1500-03-01\", null]|[\"1500-03-01\",null]"
      })
  void anotherSpellingOfTheSameValueIsTaken(String type, String text, String exact) {
    assertThat(ValueFormatter.of(parse(type, text), 0), is(exact));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "int|1.5",
        "smallint|32768",
        "decimal(4,2)|1.239",
        "decimal(4,2)|100",
        "double|9007199254740993",
        "double|1e999",
        "date|2023-02-29",
        "date|2024-01-01 09:00",
        "timestamp|2024-01-01 09:00+01:00",
        "timestamp|2024-01-01 09:00:00.0000001",
        "json|{",
        "uuid|abc",
        "int[]|[1"
      })
  void whatWouldBeRoundedOrCutIsRefused(String type, String text) {
    assertThat(
        assertThrows(ValueException.class, () -> parse(type, text)).getMessage(),
        containsString(text));
  }
}
