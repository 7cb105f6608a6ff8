package dev.tidemark.core.project;

import dev.tidemark.core.config.ConfigNode;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.OptionType;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.connector.ConnectorFactory;
import dev.tidemark.core.connector.OnDelete;
import dev.tidemark.core.connector.SchemaPolicy;
import dev.tidemark.core.connector.WriteStrategy;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.TidemarkException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * How to write an entity.
 *
 * @param project the project's name, under which the sink keeps its ledger
 */
public record WriteSpec(ConnectionSpec connection, String entity, Options options, String project)
    implements Serializable {
  public static final Option<String> STRATEGY =
      Option.of(
              "strategy",
              OptionType.oneOf("append", "replace", "merge", "scd2"),
              "How rows are applied.")
          .orElse("append");
  public static final Option<String> ON_DELETE =
      Option.of(
          "on_delete",
          OptionType.oneOf("delete", "soft", "ignore"),
          "What becomes of a row that a change log or a full read no longer has. If absent, `merge`"
              + " keeps it and `scd2` closes its version.");
  public static final Option<ArrayList<String>> KEYS =
      Option.of(
          "keys",
          OptionType.NAMES,
          "What `merge` or `scd2` matches rows by. The source's primary key if the SQL passes it"
              + " through.");
  public static final Option<ArrayList<String>> ORDER_BY =
      Option.of(
          "order_by",
          OptionType.NAMES,
          "When a key repeats within a run, the highest wins. The cursor if absent.");
  public static final Option<String> DUPLICATES =
      Option.of(
          "duplicates",
          OptionType.oneOf("accept", "latest", "fail"),
          "`accept` lets `append` take an incremental read. `fail` makes `merge` refuse a repeated"
              + " key.");
  public static final Option<Boolean> TRUNCATE =
      Option.of(
              "truncate",
              OptionType.FLAG,
              "Empties the target, with the load, on a first load or after a reset.")
          .orElse(false);
  public static final Option<String> SCHEMA_POLICY =
      Option.of(
              "schema_policy",
              OptionType.oneOf("fail_on_change", "additive", "evolve"),
              "When the columns change, `additive` adds new ones and `evolve` also widens types.")
          .orElse("fail_on_change");
  public static final Option<Boolean> AUDIT =
      Option.of(
              "audit",
              OptionType.FLAG,
              "Adds `_loaded_at`, `_run_id` and, from files, `_source_file`.")
          .orElse(false);
  public static final List<Option<?>> OPTIONS =
      List.of(
          STRATEGY,
          KEYS,
          ON_DELETE,
          ORDER_BY,
          DUPLICATES,
          TRUNCATE,
          SCHEMA_POLICY,
          AUDIT,
          RetrySettings.OPTION);

  /** Checks the options of one write, from YAML or from a call. */
  public static WriteSpec of(
      ConnectionSpec connection,
      ConnectorFactory connector,
      String entity,
      ConfigNode.Mapping written,
      String project,
      Consumer<ConfigNode.Entry> inert) {
    List<Option<?>> declared =
        Stream.concat(OPTIONS.stream(), connector.writeOptions().stream()).toList();
    WriteSpec write =
        new WriteSpec(connection, entity, Options.read(written, declared, inert), project);
    Options options = write.options();
    if (write.strategy() == WriteStrategy.SCD2 && write.onDelete() == OnDelete.SOFT) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          "'on_delete: soft' applies only to 'strategy: merge'",
          options.placeOf(ON_DELETE),
          "remove it: scd2 keeps a deleted row, and closes its version");
    }
    if (!write.strategy().isKeyed()) {
      options.refuse("to 'strategy: merge' or 'scd2'", KEYS, ORDER_BY, ON_DELETE);
    } else if (!connector.writesTables()) {
      throw new TidemarkException(
          ErrorCode.ILLEGAL_PAIR,
          "files cannot be merged into",
          options.placeOf(STRATEGY),
          "use append or replace, or write " + write.key() + " to a database");
    }
    options
        .find(DUPLICATES)
        .ifPresent(
            value -> {
              WriteStrategy meant =
                  value.equals("accept") ? WriteStrategy.APPEND : WriteStrategy.MERGE;
              if (write.strategy() != meant && !(write.strategy().isKeyed() && meant.isKeyed())) {
                throw new TidemarkException(
                    ErrorCode.CONFLICT,
                    "'duplicates: " + value + "' applies only to 'strategy: " + meant.label() + "'",
                    options.placeOf(DUPLICATES),
                    "remove it");
              }
              if (value.equals("fail")) {
                options.refuse(
                    "when keys may repeat, which 'duplicates: fail' rules out", ORDER_BY);
              }
            });
    connector.sink(write).close();
    return write;
  }

  public EntityKey key() {
    return new EntityKey(connection.name(), entity);
  }

  public FileLine place() {
    return options.place();
  }

  public RetrySettings retry() {
    return RetrySettings.of(connection, options);
  }

  public WriteStrategy strategy() {
    return WriteStrategy.valueOf(options.get(STRATEGY).toUpperCase(Locale.ROOT));
  }

  public SchemaPolicy schemaPolicy() {
    return SchemaPolicy.valueOf(options.get(SCHEMA_POLICY).toUpperCase(Locale.ROOT));
  }

  public OnDelete onDelete() {
    return options
        .find(ON_DELETE)
        .map(value -> OnDelete.valueOf(value.toUpperCase(Locale.ROOT)))
        .orElse(strategy() == WriteStrategy.SCD2 ? OnDelete.DELETE : OnDelete.IGNORE);
  }

  public boolean refusesRepeats() {
    return options.find(DUPLICATES).orElse("").equals("fail");
  }
}
