package dev.tidemark.project.mirror;

import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.SupportsForeignKeys;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.spec.WriteSpec;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a mirror, or one of its overrides, says of the tables that match a pattern.
 *
 * @param setsMode whether an override names the mode, which then has no fallback
 */
public record TableRule(
    TablePattern pattern,
    Options options,
    TableSettings read,
    TableSettings write,
    boolean setsMode) {
  static final Option<String> NAME =
      Option.of(
          "name",
          OptionType.matching(
              "a name in which only {schema} and {table} stand in braces",
              "(?:[^{}]++|\\{schema}|\\{table})++"),
          "The target's name. If absent, it is `{table}` in the default schema, and"
              + " `{schema}.{table}` in any other.");
  static final Option<String> NAMING =
      Option.of(
          "naming",
          OptionType.oneOf("snake_case"),
          "Renames tables and columns, such as `OrderID` to `order_id`.");
  static final Option<String> CONSTRAINTS =
      Option.of(
          "constraints",
          OptionType.oneOf("copy"),
          "A new table also gets NOT NULL, indexes and enum types. It may stand under `write`"
              + " too.");
  static final Option<String> SELECT =
      Option.of(
          "select",
          OptionType.NAME,
          "The SELECT list, in the source's column names. `*` if absent.");
  static final List<Option<?>> SHARED_OPTIONS =
      List.of(
          NAME,
          NAMING,
          CONSTRAINTS,
          Option.custom("read", "a map", "The settings of each read."),
          Option.custom("write", "a map", "The settings of each write."));
  public static final List<Option<?>> OVERRIDE_OPTIONS =
      Option.concat(List.of(SELECT), SHARED_OPTIONS);

  static TableRule of(TablePattern pattern, ConfigNode.Mapping written, Options options) {
    return new TableRule(
        pattern,
        options,
        new TableSettings(written.section("read")),
        new TableSettings(written.section("write")),
        false);
  }

  private static List<Option<?>> writeOptions(ConnectorFactory target) {
    return Option.concat(
        Option.concat(WriteSpec.OPTIONS, target.writeOptions()), List.of(CONSTRAINTS));
  }

  /** Checks each setting by itself, which needs no connection. */
  void check(ConnectionSpec from, ConnectionSpec to, MirrorContext context) {
    ProblemCollector problems = new ProblemCollector();
    List<Option<?>> reads = Option.concat(ReadSpec.OPTIONS, context.connector(from).readOptions());
    problems.check(() -> Options.read(read.mapping(), reads, context::noteIgnored));
    problems.check(
        () ->
            Options.read(
                read.section("sync").mapping(), SyncOptions.OPTIONS, context::noteIgnored));
    problems.check(
        () ->
            Options.read(
                write.mapping(), writeOptions(context.connector(to)), context::noteIgnored));
    problems.throwIfAny();
    if (copiesConstraints() && !(context.connector(to) instanceof SupportsForeignKeys)) {
      throw new TidemarkException(
          ErrorCode.ILLEGAL_PAIR,
          "'constraints: copy' applies only to a target that is a database",
          options.placeOf(CONSTRAINTS),
          "remove it");
    }
  }

  boolean copiesConstraints() {
    return options.has(CONSTRAINTS) || write.has(CONSTRAINTS.name());
  }

  /** Applies {@code naming}. */
  String rename(String name) {
    return options.has(NAMING) ? TargetNames.snakeCase(name) : name;
  }

  TableRule overriddenBy(TableRule override) {
    Map<String, Serializable> values = new TreeMap<>(options.values());
    values.putAll(override.options.values());
    Map<String, FileLine> places = new TreeMap<>(options.places());
    places.putAll(override.options.places());
    // Another strategy has other settings, so the mirror's own are not passed on to it.
    boolean appendsOrReplaces = override.write.text(WriteSpec.STRATEGY).matches("append|replace");
    TableSettings inherited =
        appendsOrReplaces ? write.without("on_delete", "keys", "order_by", "duplicates") : write;
    List<String> excluded =
        Stream.of(read, override.read)
            .flatMap(each -> each.names(ReadSpec.EXCLUDE_COLUMNS).stream())
            .distinct()
            .toList();
    return new TableRule(
        override.pattern,
        new Options(values, places, override.options.place()),
        read.overriddenBy(override.read).with(ReadSpec.EXCLUDE_COLUMNS, excluded),
        inherited.overriddenBy(override.write),
        setsMode || override.read.section("sync").has(SyncOptions.MODE.name()));
  }
}
