package dev.tidemark.project.mirror;

import dev.tidemark.spi.SupportsDiscovery;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code mirrors.yml}.
 *
 * @param all what the mirror says of every table
 */
public record MirrorSpec(
    String name,
    FileLine place,
    ConnectionSpec from,
    ConnectionSpec to,
    List<TablePattern> tables,
    List<TablePattern> exclude,
    TableRule all,
    List<TableRule> overrides) {
  public static final String FILE = "mirrors.yml";

  private static final Option<String> FROM =
      Option.of("from", OptionType.NAME, "The connection of the database to copy.").required();
  private static final Option<String> TO =
      Option.of("to", OptionType.NAME, "The connection that gets the copies.").required();
  private static final Option<ArrayList<String>> TABLES =
      Option.of("tables", OptionType.NAMES, "Patterns such as `public.*`. Every table if absent.");
  private static final Option<ArrayList<String>> EXCLUDE =
      Option.of("exclude", OptionType.NAMES, "Patterns of the tables to leave out.");
  public static final List<Option<?>> OPTIONS =
      Option.concat(
          List.of(FROM, TO, TABLES, EXCLUDE),
          Option.concat(
              TableRule.SHARED_OPTIONS,
              List.of(
                  Option.custom(
                      "overrides", "a map", "By table or pattern, the settings that differ."))));

  /** Empty if one of its connections has an error, which is reported already. */
  public static Optional<MirrorSpec> read(ConfigNode.Entry entry, MirrorContext context) {
    if (!entry.key().matches("[\\p{L}\\p{N}_-]+")) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          Problem.quote(entry.key()) + " cannot name a mirror",
          entry.place(),
          "use letters, digits, _ and - only");
    }
    ConfigNode.Mapping written =
        new ConfigNode.Mapping(entry.value().asMapping(entry.key()).entries(), entry.place());
    Options options = Options.read(written, OPTIONS, context::noteIgnored);
    ConnectionSpec from = context.connection(options.get(FROM), options.placeOf(FROM)).orElse(null);
    ConnectionSpec to = context.connection(options.get(TO), options.placeOf(TO)).orElse(null);
    if (from == null || to == null) {
      return Optional.empty();
    }
    if (!(context.connector(from) instanceof SupportsDiscovery)) {
      throw new TidemarkException(
          ErrorCode.ILLEGAL_PAIR,
          "the connector "
              + Problem.quote(from.connector())
              + " cannot list its tables, so it cannot be mirrored",
          options.placeOf(FROM),
          "mirror a database, or write a pipeline for each entity");
    }
    List<TableRule> overrides = new ArrayList<>();
    for (ConfigNode.Entry override : written.section("overrides").entries()) {
      ConfigNode.Mapping own =
          new ConfigNode.Mapping(
              override.value().asMapping(override.key()).entries(), override.place());
      Options checked = Options.read(own, TableRule.OVERRIDE_OPTIONS, context::noteIgnored);
      overrides.add(TableRule.of(new TablePattern(override.key(), override.place()), own, checked));
    }
    TableRule all = TableRule.of(new TablePattern("*", entry.place()), written, options);
    Stream.concat(Stream.of(all), overrides.stream())
        .forEach(rule -> rule.check(from, to, context));
    return Optional.of(
        new MirrorSpec(
            entry.key(),
            entry.place(),
            from,
            to,
            patterns(written, TABLES),
            patterns(written, EXCLUDE),
            all,
            overrides));
  }

  private static List<TablePattern> patterns(ConfigNode.Mapping written, Option<?> option) {
    return written.get(option.name()).stream()
        .flatMap(
            node ->
                node instanceof ConfigNode.Sequence list ? list.items().stream() : Stream.of(node))
        .map(item -> new TablePattern(OptionType.NAME.read(option.name(), item), item.place()))
        .toList();
  }

  /** A table's schema, as patterns and names see it. In MySQL that is the database. */
  String schemaOf(@Nullable String schema) {
    return schema == null || schema.isEmpty()
        ? from.options().values().getOrDefault("database", "main").toString()
        : schema;
  }

  boolean matches(TablePattern pattern, TableName table) {
    return pattern.matches(schemaOf(table.schema()), table.table());
  }

  boolean includes(TableName table) {
    return (tables.isEmpty() || tables.stream().anyMatch(pattern -> matches(pattern, table)))
        && exclude.stream().noneMatch(pattern -> matches(pattern, table));
  }

  /** The mirror's settings with every override that matches a table, in the order of the file. */
  TableRule ruleFor(TableName table) {
    return overrides.stream()
        .filter(rule -> matches(rule.pattern(), table))
        .reduce(all, TableRule::overriddenBy);
  }
}
