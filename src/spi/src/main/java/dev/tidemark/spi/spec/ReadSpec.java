package dev.tidemark.spi.spec;

import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.type.ColumnDeclaration;
import dev.tidemark.spi.type.DataType;
import dev.tidemark.spi.type.TypeNames;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How to read an entity. */
public record ReadSpec(ConnectionSpec connection, String entity, Options options, SyncOptions sync)
    implements Serializable {
  private static final Option<ArrayList<ColumnDeclaration>> COLUMNS =
      Option.of(
          "columns",
          new OptionType<>("a map of column names to types", ReadSpec::declarations),
          "Selects columns and, for text files, types them.");

  public static final Option<ArrayList<String>> EXCLUDE_COLUMNS =
      Option.of(
          "exclude_columns",
          OptionType.NAMES,
          "Columns that the SQL and the sinks never get. A name that the source lacks is an"
              + " error.");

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

  /** A connector lists it among its read options if it can read the result of a query. */
  public static final Option<String> QUERY =
      Option.of(
          "query",
          OptionType.NAME,
          "A query in the source's dialect to read in place of the table. Bounds are applied around"
              + " it.");

  public static final List<Option<?>> OPTIONS =
      List.of(
          COLUMNS,
          EXCLUDE_COLUMNS,
          Option.custom("sync", "a map", "What each run reads."),
          RetrySettings.OPTION,
          Option.ignored("poll_idle_timeout"));

  /** A read of every row of an entity. */
  public static ReadSpec full(ConnectionSpec connection, String entity, Options options) {
    return new ReadSpec(
        connection, entity, options, new SyncOptions(Options.of(Map.of(), options.place()), false));
  }

  /** This read with a mode in place of {@code auto}. */
  public ReadSpec as(String mode, @Nullable String cursor) {
    return new ReadSpec(connection, entity, options, sync.as(mode, cursor));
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
                              + Problem.quote(entry.key())
                              + " has the unknown type "
                              + Problem.quote(typeName),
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

  /** The {@code min_age} setting, which may be written inside {@code sync} or beside it. */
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

  /** Whether {@code exclude_columns} names a column, in any letter case. */
  public boolean excludes(String column) {
    return options.find(EXCLUDE_COLUMNS).stream()
        .flatMap(List::stream)
        .anyMatch(column::equalsIgnoreCase);
  }
}
