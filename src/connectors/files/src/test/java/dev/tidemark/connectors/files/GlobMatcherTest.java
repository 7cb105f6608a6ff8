package dev.tidemark.connectors.files;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GlobMatcherTest {
  private static String pick(Random random, List<String> parts, int most) {
    return random
        .ints(1 + random.nextInt(most), 0, parts.size())
        .mapToObj(parts::get)
        .collect(Collectors.joining());
  }

  @Test
  void itAgreesWithJavasMatcher() {
    Random random = new Random(1);
    List<String> parts =
        List.of(
            "a", "b", "a/", "*a", "**b", "?", "[ab]", "[!a]", "[a-c]", "[-a]", "{a,b*,}", ",", "}",
            "\\*", ".");
    for (int i = 0; i < 2000; i++) {
      String glob = pick(random, parts, 4);
      PathMatcher java = FileSystems.getDefault().getPathMatcher("glob:" + glob);
      for (int j = 0; j < 20; j++) {
        String path = pick(random, List.of("a", "b", "c", "a/b", "*", "-", ","), 4);
        assertThat(
            glob + " on " + path,
            new GlobMatcher(glob).test(path),
            is(java.matches(Path.of(path))));
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"**/*.csv|a.csv", "**/*.{csv,tsv}|a.tsv", "x/**/{a,b}.csv|x/y/z/b.csv"})
  void twoStarsAndASlashStandForAnyNumberOfFolders(String glob, String path) {
    assertThat(new GlobMatcher(glob).test(path), is(true));
  }

  @ParameterizedTest
  @ValueSource(strings = {"[a", "{a", "{a,{b}}", "[b-a]", "[a/]", "[]", "a\\"})
  void aMalformedGlobIsRefused(String glob) {
    assertThrows(IllegalArgumentException.class, () -> new GlobMatcher(glob));
  }
}
