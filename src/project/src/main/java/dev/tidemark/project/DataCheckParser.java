package dev.tidemark.project;

import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Reads the {@code checks} of a pipeline's YAML file. */
final class DataCheckParser {
  private DataCheckParser() {}

  /** Reports all that is wrong with the list together. */
  static List<DataCheck> parse(ConfigNode written) {
    if (written instanceof ConfigNode.Empty) {
      return List.of();
    }
    if (!(written instanceof ConfigNode.Sequence list)) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "'checks' must be a list",
          written.place(),
          "start each check with a dash, as in - not_null: [id]");
    }
    ProblemCollector problems = new ProblemCollector();
    List<DataCheck> checks = new ArrayList<>();
    list.items()
        .forEach(item -> problems.check(() -> checks.add(check(item.asMapping("a check")))));
    problems.throwIfAny();
    return checks;
  }

  private static DataCheck check(ConfigNode.Mapping written) {
    List<String> labels = Stream.of(DataCheck.Kind.values()).map(DataCheck.Kind::label).toList();
    List<String> common = DataCheck.OPTIONS.stream().map(Option::name).toList();
    List<ConfigNode.Entry> kinds = new ArrayList<>();
    List<ConfigNode.Entry> settings = new ArrayList<>();
    for (ConfigNode.Entry entry : written.entries()) {
      if (!labels.contains(entry.key()) && !common.contains(entry.key())) {
        throw new TidemarkException(
            ErrorCode.UNKNOWN_KEY,
            "unknown key " + Problem.quote(entry.key()) + " in a check",
            entry.place(),
            NameSuggestions.among(
                entry.key(), Stream.concat(labels.stream(), common.stream()).toList()));
      }
      (labels.contains(entry.key()) ? kinds : settings).add(entry);
    }
    if (kinds.size() != 1) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "a check has " + kinds.size() + " kinds",
          written.place(),
          "give each a dash of its own, and one of " + String.join(", ", labels));
    }
    ConfigNode.Entry entry = kinds.get(0);
    DataCheck.Kind kind = DataCheck.Kind.valueOf(entry.key().toUpperCase(Locale.ROOT));
    if (kind.options().contains(DataCheck.COLUMNS)
        && !(entry.value() instanceof ConfigNode.Mapping)) {
      settings.add(new ConfigNode.Entry(DataCheck.COLUMNS.name(), entry.value(), entry.place()));
    } else {
      settings.addAll(entry.value().asMapping(entry.key()).entries());
    }
    List<Option<?>> declared = Option.concat(kind.options(), DataCheck.OPTIONS);
    Options options =
        Options.read(new ConfigNode.Mapping(settings, entry.place()), declared, ignored -> {});
    boolean hasRange =
        (options.has(DataCheck.MIN) || options.has(DataCheck.MAX))
            && options.find(DataCheck.MIN).orElse(0L)
                <= options.find(DataCheck.MAX).orElse(Long.MAX_VALUE);
    if (kind == DataCheck.Kind.ROW_COUNT && !hasRange) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "'row_count' has no range",
          entry.place(),
          "give 'min', or 'max', or both with the lower first");
    }
    return new DataCheck(kind, options);
  }
}
