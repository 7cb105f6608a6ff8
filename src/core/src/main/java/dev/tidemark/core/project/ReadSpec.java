package dev.tidemark.core.project;

import dev.tidemark.core.config.ConfigNode;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.OptionType;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.connector.ConnectorFactory;
import dev.tidemark.core.log.ChangeLog;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.NameSuggestions;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.ProblemCollector;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.type.ColumnDeclaration;
import dev.tidemark.core.type.DataType;
import dev.tidemark.core.type.TypeNames;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How to read an entity. */
public record ReadSpec(ConnectionSpec connection, String entity, Options options, SyncOptions sync)
    implements Serializable {
  private static final Option<ArrayList<ColumnDeclaration>> COLUMNS =
      Option.of(
          "columns",
          new OptionType<>("a map of column names to types", ReadSpec::declarations),
          "Selects columns and, for text files, types them.");

  /** A connector lists it among its read options if its sources can have a row filter. */
  public static final Option<String> ROW_SECURITY =
      Option.of(
          "row_security",
          OptionType.oneOf("filtered"),
          "Accepts that row-level security policies hide some rows from the connection's user.");

  /** A connector lists it among its read options if its sources can have masked columns. */
  public static final Option<String> MASKED_VALUES =
      Option.of(
          "masked_values",
          OptionType.oneOf("accept"),
          "Accepts that the server gives masks in place of the values of some columns.");

  public static final List<Option<?>> OPTIONS =
      List.of(
          COLUMNS,
          Option.byHand("sync", "a map", "What each run reads."),
          RetrySettings.OPTION,
          Option.inert("poll_idle_timeout"));

  /** Checks the options of one read, from YAML or from a call. */
  public static ReadSpec of(
      ConnectionSpec connection,
      ConnectorFactory connector,
      String entity,
      ConfigNode.Mapping written,
      Consumer<ConfigNode.Entry> inert) {
    ProblemCollector problems = new ProblemCollector();
    List<Option<?>> declared =
        Stream.concat(OPTIONS.stream(), connector.readOptions().stream()).toList();
    Optional<Options> options = problems.attempt(() -> Options.read(written, declared, inert));
    Optional<SyncOptions> sync =
        problems.attempt(() -> SyncOptions.of(written.section("sync"), connector, inert));
    problems.throwIfAny();
    ReadSpec read = new ReadSpec(connection, entity, options.orElseThrow(), sync.orElseThrow());
    read.requireFittingMinAge(connector);
    if (read.sync().followsLog() && !read.hasLog(connector)) {
      throw new TidemarkException(
          ErrorCode.ILLEGAL_PAIR,
          "the connector " + Problem.show(connector.name()) + " has no change log",
          read.sync().options().placeOf(SyncOptions.MODE),
          "use 'mode: incremental', or read in full; 'cdc' is for postgres, mysql and sqlserver");
    }
    connector.source(read).close();
    return read;
  }

  private boolean hasLog(ConnectorFactory connector) {
    Optional<ChangeLog> log = connector.log(this, "");
    log.ifPresent(ChangeLog::close);
    return log.isPresent();
  }

  /** This read with a mode in place of {@code auto}. */
  public ReadSpec as(String mode, @Nullable String cursor) {
    return new ReadSpec(connection, entity, options, sync.as(mode, cursor));
  }

  /** Any other read would lose the rows of a file that it passed over. */
  private void requireFittingMinAge(ConnectorFactory connector) {
    boolean mayGoByTime =
        sync.isAuto() && !connector.writesTables() && !sync.options().has(SyncOptions.CURSOR);
    if (!sync.goesByModifiedTime() && !mayGoByTime) {
      Stream.of(options, sync.options())
          .forEach(
              each ->
                  each.refuse(
                      "to files that are read with 'mode: incremental' and no cursor",
                      SyncOptions.MIN_AGE));
    } else if (sync.options().has(SyncOptions.MIN_AGE)) {
      options.refuse("once, and 'sync' has it too", SyncOptions.MIN_AGE);
    }
  }

  private static Optional<ArrayList<ColumnDeclaration>> declarations(ConfigNode node) {
    if (!(node instanceof ConfigNode.Mapping columns) || columns.entries().isEmpty()) {
      return Optional.empty();
    }
    ArrayList<ColumnDeclaration> declared = new ArrayList<>();
    for (ConfigNode.Entry entry : columns.entries()) {
      String typeName = OptionType.TEXT.read(entry.key(), entry.value()).strip();
      String fix =
          typeName.contains("(") && !typeName.contains(")")
              ? "quote a type that holds a comma, as in \"decimal(12,2)\""
              : NameSuggestions.among(
                  typeName,
                  List.of(
                      "int",
                      "bigint",
                      "double",
                      "decimal",
                      "varchar",
                      "boolean",
                      "date",
                      "timestamp",
                      "timestamptz"));
      DataType type =
          TypeNames.parse(typeName)
              .orElseThrow(
                  () ->
                      new TidemarkException(
                          ErrorCode.BAD_VALUE,
                          "column "
                              + Problem.show(entry.key())
                              + " has the unknown type "
                              + Problem.show(typeName),
                          entry.place(),
                          fix));
      declared.add(new ColumnDeclaration(entry.key(), typeName, type, entry.place()));
    }
    return Optional.of(declared);
  }

  public EntityKey key() {
    return new EntityKey(connection.name(), entity);
  }

  public FileLine place() {
    return options.place();
  }

  /** It may be written beside {@code sync} or in it. */
  public Optional<Duration> minAge() {
    return sync.options().find(SyncOptions.MIN_AGE).or(() -> options.find(SyncOptions.MIN_AGE));
  }

  public RetrySettings retry() {
    return RetrySettings.of(connection, options);
  }

  /** The entries of {@code columns:}; none if every column is read. */
  public List<ColumnDeclaration> columns() {
    return options.find(COLUMNS).<List<ColumnDeclaration>>map(List::copyOf).orElse(List.of());
  }

  /** The entry of {@code columns:} for a column, in any letter case. */
  public Optional<ColumnDeclaration> declaration(String column) {
    return columns().stream()
        .filter(entry -> entry.name().equalsIgnoreCase(column))
        .min(Comparator.comparing(entry -> !entry.name().equals(column)));
  }
}
