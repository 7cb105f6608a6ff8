package dev.tidemark.connectors.text;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.testing.Folders;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A column of money or percentages is text, and the user hears of that. */
class AmountWarningTest {
  @TempDir Path folder;

  private SampleFiles read(String value, String options) {
    Folders.write(folder.resolve("t.csv"), "id,price\n" + ("1,\"" + value + "\"\n").repeat(300));
    return SampleFiles.of(folder, options, "t.csv");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "$12.50",
        "-$1,200.00",
        "$-5",
        "12,50 €",
        "£ 7",
        "R$ 1.234,50",
        "USD 12.50",
        "12.50 EUR",
        "15%",
        "(20.25)",
        "($20.25)",
        "20.25-"
      })
  void anAmountStaysTextWithAWarningThatADeclarationEnds(String value) {
    SampleFiles guessed = read(value, "");
    SampleFiles declared = read(value, ", columns: {id: 'int', price: 'varchar'}");

    assertThat(
        guessed.warnings().stream().map(Problem::code).toList(), contains(ErrorCode.READ_AS_TEXT));
    assertThat(
        guessed.warnings().get(0).what(),
        containsString("not as numbers, since it holds '" + value + "'"));
    assertThat(guessed.warnings().get(0).fix(), containsString("declare it as varchar"));
    assertThat(guessed.rows().get(0), is("1|" + value));
    assertThat(declared.rows(), is(guessed.rows()));
    assertThat(declared.warnings(), is(empty()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"SKU123", "USD-12", "(555) 123-4567", "$HOME", "A1", "12 Main St", "5-7"})
  void aCodeIsNoAmount(String value) {
    assertThat(read(value, "").warnings(), is(empty()));
  }
}
