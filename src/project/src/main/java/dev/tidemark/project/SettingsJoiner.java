package dev.tidemark.project;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compares and joins the settings that are given for one entity in two places. */
public final class SettingsJoiner {
  private SettingsJoiner() {}

  /**
   * Returns the keys of both, at every depth.
   *
   * @throws TidemarkException if they give different values for one key
   */
  public static ConfigNode.Mapping join(
      String entity, ConfigNode.Mapping first, ConfigNode.Mapping second) {
    Map<String, ConfigNode.Entry> entries = new LinkedHashMap<>();
    first.entries().forEach(entry -> entries.put(entry.key(), entry));
    for (ConfigNode.Entry entry : second.entries()) {
      entries.merge(entry.key(), entry, (earlier, later) -> join(entity, earlier, later));
    }
    return new ConfigNode.Mapping(List.copyOf(entries.values()), second.place());
  }

  private static ConfigNode.Entry join(
      String entity, ConfigNode.Entry earlier, ConfigNode.Entry later) {
    if (earlier.value() instanceof ConfigNode.Mapping first
        && later.value() instanceof ConfigNode.Mapping second) {
      return new ConfigNode.Entry(later.key(), join(entity, first, second), later.place());
    }
    if (!plain(earlier.value()).equals(plain(later.value()))) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          entity
              + " has one value for "
              + Problem.quote(later.key())
              + " here, and another at "
              + earlier.place(),
          later.place(),
          "keep one of the two");
    }
    return earlier;
  }

  /** A node without its places, so that two calls with the same options compare equal. */
  static Object plain(ConfigNode node) {
    if (node instanceof ConfigNode.Mapping mapping) {
      Map<String, Object> values = new LinkedHashMap<>();
      mapping.entries().forEach(entry -> values.put(entry.key(), plain(entry.value())));
      return values;
    }
    if (node instanceof ConfigNode.Sequence list) {
      return list.items().stream().map(SettingsJoiner::plain).toList();
    }
    return node instanceof ConfigNode.Scalar scalar ? scalar.text() : "";
  }
}
