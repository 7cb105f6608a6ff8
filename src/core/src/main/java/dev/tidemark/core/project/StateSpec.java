package dev.tidemark.core.project;

import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.OptionType;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where a project's state is kept, as {@code state:} in {@code project.yml} says. */
public sealed interface StateSpec extends Serializable {
  Option<String> BACKEND =
      Option.of(
              "backend",
              OptionType.oneOf("local", "postgres", "mysql", "sqlserver", "firestore"),
              "`local` is SQLite under `.tidemark/`.")
          .orElse("local")
          .later("http");
  Option<String> CONNECTION =
      Option.of(
          "connection",
          OptionType.NAME,
          "For a database server: a connection of `connections.yml`.");
  Option<String> SCHEMA =
      Option.of(
              "schema",
              OptionType.NAME,
              "For a database server: the schema of the state's tables, which on MySQL is a"
                  + " database.")
          .orElse("tidemark");
  Option<String> PROJECT =
      Option.of("project", OptionType.NAME, "For `firestore`: the Google Cloud project.");
  Option<String> COLLECTION =
      Option.of(
              "collection",
              OptionType.scalar(
                  "a name with no slash",
                  text -> Optional.of(text).filter(t -> t.matches("(?!__)[\\w-]{1,200}"))),
              "For `firestore`: the top-level collection.")
          .orElse("tidemark");
  Option<String> EMULATOR =
      Option.of(
          "emulator",
          OptionType.scalar(
              "host:port", text -> Optional.of(text).filter(t -> t.matches(".+:\\d+"))),
          "For `firestore`: an emulator to use. `FIRESTORE_EMULATOR_HOST` if absent.");
  List<Option<?>> OPTIONS =
      List.of(
          BACKEND,
          CONNECTION,
          SCHEMA,
          PROJECT,
          COLLECTION,
          EMULATOR,
          Option.inert("events"),
          Option.inert("artifacts"));

  /** SQLite, in the project's folder. */
  record Local(String directory) implements StateSpec {}

  /** Tables on a database server. */
  record Server(ConnectionSpec connection, String schema) implements StateSpec {}

  /** Documents in Firestore, or in an emulator of it. */
  record Firestore(String project, String collection, @Nullable String emulator)
      implements StateSpec {}

  /** Nothing, if the connection that it names has an error of its own. */
  static Optional<StateSpec> of(
      Options options,
      Path directory,
      BiFunction<String, FileLine, Optional<ConnectionSpec>> connections) {
    String backend = options.get(BACKEND);
    if (backend.equals("local") || backend.equals("firestore")) {
      options.refuse("to 'backend: postgres', 'mysql' or 'sqlserver'", CONNECTION, SCHEMA);
    }
    if (!backend.equals("firestore")) {
      options.refuse("to 'backend: firestore'", PROJECT, COLLECTION, EMULATOR);
    }
    Function<Option<String>, String> required =
        option ->
            options
                .find(option)
                .orElseThrow(
                    () ->
                        new TidemarkException(
                            ErrorCode.BAD_VALUE,
                            "'backend: " + backend + "' needs " + Problem.show(option.name()),
                            options.place(),
                            "add it under 'state'"));
    return switch (backend) {
      case "local" -> Optional.of(new Local(directory.toString()));
      case "firestore" ->
          Optional.of(
              new Firestore(
                  required.apply(PROJECT),
                  options.get(COLLECTION),
                  options.find(EMULATOR).orElse(System.getenv("FIRESTORE_EMULATOR_HOST"))));
      default ->
          connections
              .apply(required.apply(CONNECTION), options.placeOf(CONNECTION))
              .map(
                  connection -> {
                    if (!connection.connector().equals(backend)) {
                      throw new TidemarkException(
                          ErrorCode.CONFLICT,
                          "the state's connection "
                              + Problem.show(connection.name())
                              + " is not a "
                              + backend
                              + " one",
                          options.placeOf(CONNECTION),
                          "name one that is");
                    }
                    return new Server(connection, options.get(SCHEMA));
                  });
    };
  }
}
