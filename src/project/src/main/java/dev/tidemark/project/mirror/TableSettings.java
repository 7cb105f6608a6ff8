package dev.tidemark.project.mirror;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.spec.SyncOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The {@code read:} or the {@code write:} of one table, which a mirror puts together from several
 * places.
 */
record TableSettings(ConfigNode.Mapping mapping) {
  boolean has(String key) {
    return mapping.get(key).isPresent();
  }

  /** The value of a setting, or the empty text if it is absent. */
  String text(Option<String> option) {
    return mapping
        .get(option.name())
        .map(node -> option.type().read(option.name(), node))
        .orElse("");
  }

  List<String> names(Option<ArrayList<String>> option) {
    return mapping
        .get(option.name())
        .<List<String>>map(node -> option.type().read(option.name(), node))
        .orElse(List.of());
  }

  TableSettings section(String key) {
    return new TableSettings(mapping.section(key));
  }

  TableSettings without(String... keys) {
    return keeping(entry -> !List.of(keys).contains(entry.key()));
  }

  TableSettings keeping(Predicate<ConfigNode.Entry> wanted) {
    return new TableSettings(
        new ConfigNode.Mapping(
            mapping.entries().stream().filter(wanted).toList(), mapping.place()));
  }

  TableSettings with(ConfigNode.Entry entry) {
    List<ConfigNode.Entry> entries = new ArrayList<>(without(entry.key()).mapping.entries());
    entries.add(entry);
    return new TableSettings(new ConfigNode.Mapping(entries, mapping.place()));
  }

  TableSettings with(String key, ConfigNode value) {
    return with(new ConfigNode.Entry(key, value, value.place()));
  }

  /** Sets a value exactly, even if it looks like an environment variable. */
  TableSettings with(Option<?> option, String value) {
    return with(option.name(), ConfigNode.of(EnvironmentVariables.escape(value), mapping.place()));
  }

  TableSettings with(Option<?> option, List<String> names) {
    return names.isEmpty()
        ? without(option.name())
        : with(
            option.name(),
            ConfigNode.of(
                names.stream().map(EnvironmentVariables::escape).toList(), mapping.place()));
  }

  TableSettings withDefault(Option<?> option, String value) {
    return has(option.name()) ? this : with(option, value);
  }

  /**
   * Adds each of these settings that the result can have, which {@code parse} shows by not
   * throwing.
   */
  TableSettings plusUsable(TableSettings more, Consumer<TableSettings> parse) {
    TableSettings result = this;
    for (ConfigNode.Entry entry : more.mapping.entries()) {
      TableSettings larger = result.with(entry);
      boolean isUsable =
          !has(entry.key())
              && new ProblemCollector()
                  .attempt(
                      () -> {
                        parse.accept(larger);
                        return true;
                      })
                  .isPresent();
      result = isUsable ? larger : result;
    }
    return result;
  }

  /** An override's keys win. Its {@code sync} is added to this one, unless it names a mode. */
  TableSettings overriddenBy(TableSettings override) {
    TableSettings result = this;
    for (ConfigNode.Entry entry : override.mapping.entries()) {
      boolean extendsSync =
          entry.key().equals("sync") && !override.section("sync").has(SyncOptions.MODE.name());
      result =
          extendsSync
              ? result.with("sync", section("sync").overriddenBy(override.section("sync")).mapping)
              : result.with(entry);
    }
    return result;
  }
}
