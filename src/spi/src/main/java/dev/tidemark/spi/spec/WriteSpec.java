package dev.tidemark.spi.spec;

import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.FileLine;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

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

  /** Internal options, which a mirror sets. They take their values along to the workers. */
  private static final Option<CommitGroup> COMMIT_GROUP =
      Option.of("commit_group", new OptionType<>("a group", node -> Optional.empty()), "");

  private static final Option<TableConstraints> SOURCE_CONSTRAINTS =
      Option.of(
          "source_constraints", new OptionType<>("constraints", node -> Optional.empty()), "");

  /** The group with which this sink commits, if foreign keys tie it to any table. */
  public Optional<CommitGroup> commitGroup() {
    return options.find(COMMIT_GROUP);
  }

  public WriteSpec withCommitGroup(CommitGroup group) {
    return new WriteSpec(connection, entity, options.with(COMMIT_GROUP, group), project);
  }

  /** The constraints to copy to a new target, in the column names of the source. */
  public Optional<TableConstraints> sourceConstraints() {
    return options.find(SOURCE_CONSTRAINTS);
  }

  public WriteSpec withSourceConstraints(TableConstraints constraints) {
    return new WriteSpec(
        connection, entity, options.with(SOURCE_CONSTRAINTS, constraints), project);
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

  public boolean refusesDuplicates() {
    return options.find(DUPLICATES).orElse("").equals("fail");
  }
}
