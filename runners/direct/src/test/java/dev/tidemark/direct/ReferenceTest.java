package dev.tidemark.direct;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.project.Extensions;
import dev.tidemark.project.ProjectLoader;
import dev.tidemark.project.ProjectSettings;
import dev.tidemark.project.StateSettings;
import dev.tidemark.project.mirror.MirrorSpec;
import dev.tidemark.project.mirror.TableRule;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.RetrySettings;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.spec.WriteSpec;
import dev.tidemark.testing.Folders;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The tables of settings and codes are made from their declarations. {@code -Dtidemark.rewrite}
 * updates them.
 */
class ReferenceTest {
  private static final Path DOCS = Path.of("../../docs");

  private static void assertPage(String name, String expected) {
    if (System.getProperty("tidemark.rewrite") != null) {
      Folders.write(DOCS.resolve(name), expected);
    }
    assertThat(
        "run the tests with -Dtidemark.rewrite", Folders.read(DOCS.resolve(name)), is(expected));
  }

  private static String section(String title, List<Option<?>> options) {
    StringBuilder text =
        new StringBuilder(
            "\n## " + title + "\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n");
    for (Option<?> option : options) {
      if (option.use() != Option.Use.UNSUPPORTED && option.use() != Option.Use.IGNORED) {
        text.append(
            "| `"
                + option.name()
                + "` | "
                + option.type().description()
                + " | "
                + fallback(option)
                + " | "
                + option.help()
                + " |\n");
      }
    }
    Stream<String> later =
        options.stream()
            .flatMap(
                option ->
                    option.use() == Option.Use.UNSUPPORTED
                        ? Stream.of(option.name())
                        : option.unsupportedValues().stream()
                            .sorted()
                            .map(value -> option.name() + ": " + value));
    return text
        + listing("Refused as not supported", later)
        + listing(
            "Accepted, with no effect",
            options.stream()
                .filter(option -> option.use() == Option.Use.IGNORED)
                .map(Option::name));
  }

  /** Connectors that have the same options share a section. */
  private static void appendSections(
      StringBuilder page, String side, Function<ConnectorFactory, List<Option<?>>> options) {
    Extensions.bundled().connectors().stream()
        .filter(connector -> !options.apply(connector).isEmpty())
        .collect(
            Collectors.groupingBy(
                connector -> section("", options.apply(connector)),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .forEach(
            alike ->
                page.append(
                    section(
                        alike.stream().map(ConnectorFactory::name).collect(joining(", ")) + side,
                        options.apply(alike.get(0)))));
  }

  private static String fallback(Option<?> option) {
    if (option.use() == Option.Use.REQUIRED) {
      return "required";
    }
    String text =
        option.defaultValue() instanceof Duration time
            ? time.toSeconds() + "s"
            : Objects.toString(option.defaultValue(), "");
    return text.isEmpty() ? "" : "`" + text + "`";
  }

  private static String listing(String label, Stream<String> names) {
    String list = names.map(name -> "`" + name + "`").collect(joining(", "));
    return list.isEmpty() ? "" : "\n" + label + ": " + list + ".\n";
  }

  @Test
  void theReferenceListsEverySetting() {
    StringBuilder page =
        new StringBuilder(
            "# Settings\n\n"
                + "Every key of a project. Any other key is an error. [Projects](projects.md) shows"
                + " where they go.\n");
    page.append(section("project.yml", ProjectSettings.OPTIONS))
        .append(section("project.yml: state", new StateSettings(Extensions.bundled()).options()))
        .append(section("project.yml: engine", ProjectSettings.ENGINE_OPTIONS))
        .append(section("project.yml: notify", ProjectSettings.NOTIFY_OPTIONS))
        .append(section("project.yml: warnings", ProjectSettings.WARNING_OPTIONS))
        .append(section("mirrors.yml", MirrorSpec.OPTIONS))
        .append(section("mirrors.yml: overrides", TableRule.OVERRIDE_OPTIONS))
        .append(section("pipelines/configs/*.yml", ProjectLoader.SIDECAR_OPTIONS))
        .append(section("Any check", DataCheck.OPTIONS))
        .append(
            Stream.of(DataCheck.Kind.values())
                .map(kind -> section("checks: " + kind.label(), kind.options()))
                .collect(joining()))
        .append(section("Any connection", ConnectionSpec.OPTIONS))
        .append(section("retry", RetrySettings.OPTIONS))
        .append(section("Any read", ReadSpec.OPTIONS))
        .append(section("Any read: sync", SyncOptions.OPTIONS))
        .append(section("Any write", WriteSpec.OPTIONS));
    appendSections(page, "", ConnectorFactory::connectionOptions);
    appendSections(page, ": read", ConnectorFactory::readOptions);
    appendSections(page, ": write", ConnectorFactory::writeOptions);

    assertPage("settings.md", page.toString());
  }

  @Test
  void theReferenceListsEveryCode() {
    String header =
        "# Errors and warnings\n\n"
            + "Each is one line: `error TMnnn: cause (file:line). Fix: how`. `--debug` adds the"
            + " stack trace.\n\n"
            + "| Code | Exit | Meaning |\n"
            + "|---|---|---|\n";

    assertPage(
        "errors.md",
        Stream.of(ErrorCode.values())
            .map(
                code ->
                    "| " + code.id() + " | " + code.exitCode() + " | " + code.meaning() + " |\n")
            .collect(joining("", header, "")));
  }
}
