package dev.tidemark.core.project;

import dev.tidemark.core.config.ConfigNode;
import dev.tidemark.core.config.Option;
import dev.tidemark.core.config.OptionType;
import dev.tidemark.core.config.Options;
import dev.tidemark.core.config.Secret;
import dev.tidemark.core.config.YamlReader;
import dev.tidemark.core.connector.ConnectorFactory;
import dev.tidemark.core.problem.ErrorCode;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.NameSuggestions;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.ProblemCollector;
import dev.tidemark.core.problem.TidemarkException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The connections of {@code connections.yml}, and the entities that it and the pipelines declare.
 * Whatever has an error is reported once and is absent from then on, so errors do not cascade.
 */
final class ConnectionCatalog {
  static final String FILE = "connections.yml";

  private static final List<String> LATER_CONNECTORS =
      List.of("azureblob", "http", "sftp", "iceberg", "ducklake", "motherduck");

  private static final List<Option<?>> SIDES =
      List.of(Option.byHand("read", "a map", ""), Option.byHand("write", "a map", ""));

  private record Declared(ConnectionSpec spec, ConnectorFactory connector) {}

  private final Path directory;
  private final String project;
  private final List<ConnectorFactory> connectors;
  private final ProblemCollector problems;
  private final Consumer<ConfigNode.Entry> inert;
  private final Set<String> names = new LinkedHashSet<>();
  private final Map<String, Declared> connections = new HashMap<>();
  private final Map<EntityKey, ConfigNode.Mapping> reads = new LinkedHashMap<>();
  private final Map<EntityKey, ConfigNode.Mapping> writes = new LinkedHashMap<>();
  private final Map<EntityKey, FileLine> readCalls = new LinkedHashMap<>();
  private final Map<EntityKey, FileLine> writeCalls = new HashMap<>();
  private boolean readable;

  ConnectionCatalog(
      Path directory,
      String project,
      List<ConnectorFactory> connectors,
      ProblemCollector problems,
      Consumer<ConfigNode.Entry> inert) {
    this.directory = directory;
    this.project = project;
    this.connectors = connectors;
    this.problems = problems;
    this.inert = inert;
  }

  void load() {
    for (ConfigNode.Entry entry : YamlReader.read(directory, FILE).entries()) {
      names.add(entry.key());
      problems.check(() -> connect(entry));
      problems.check(() -> listEntities(entry));
    }
    readable = true;
  }

  private void connect(ConfigNode.Entry entry) {
    String name = entry.key();
    if (!name.matches("[\\p{L}\\p{N}_-]+")) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          Problem.show(name) + " cannot name a connection",
          entry.place(),
          "use letters, digits, _ and - only");
    }
    ConfigNode.Mapping written =
        new ConfigNode.Mapping(entry.value().asMapping(name).entries(), entry.place());
    ConnectorFactory connector = connector(name, written);
    List<Option<?>> declared =
        Stream.concat(ConnectionSpec.OPTIONS.stream(), connector.connectionOptions().stream())
            .toList();
    Map<String, Secret> secrets = new TreeMap<>();
    for (String key : Secret.KEYS) {
      problems.check(() -> secret(name, key, written).ifPresent(found -> secrets.put(key, found)));
    }
    Options options = Options.read(written, declared, inert);
    connections.put(
        name,
        new Declared(
            new ConnectionSpec(name, connector.name(), options, secrets, directory.toString()),
            connector));
  }

  private ConnectorFactory connector(String connection, ConfigNode.Mapping written) {
    List<String> known = connectors.stream().map(ConnectorFactory::name).toList();
    String choose = "use one of " + String.join(", ", known);
    ConfigNode node =
        written
            .get("connector")
            .orElseThrow(
                () ->
                    new TidemarkException(
                        ErrorCode.BAD_VALUE,
                        "connection " + Problem.show(connection) + " has no 'connector'",
                        written.place(),
                        "add 'connector:' and " + choose));
    String name = OptionType.NAME.read("connector", node);
    if (LATER_CONNECTORS.contains(name)) {
      throw new TidemarkException(
          Problem.notSupported("the connector " + Problem.show(name), node.place(), choose));
    }
    if (!known.contains(name)) {
      throw new TidemarkException(
          ErrorCode.UNKNOWN_NAME,
          "unknown connector " + Problem.show(name),
          node.place(),
          NameSuggestions.nearest(name.replace("sql", ""), known).orElse(choose));
    }
    return connectors.get(known.indexOf(name));
  }

  private Optional<Secret> secret(String connection, String key, ConfigNode.Mapping written) {
    ConfigNode inline = written.get(key).orElse(null);
    ConfigNode file =
        key.equals(ConnectionSpec.PASSWORD.name())
            ? written.get(ConnectionSpec.PASSWORD_FILE.name()).orElse(null)
            : null;
    Secret secret;
    if (inline != null && file != null) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          "both 'password' and 'password_file' are given",
          file.place(),
          "keep one");
    } else if (file != null) {
      secret =
          new Secret.InFile(
              directory.resolve(OptionType.PATH.read("password_file", file)).toString(),
              file.place());
    } else if (inline instanceof ConfigNode.Scalar scalar) {
      String text = scalar.text();
      secret =
          text.matches("\\$\\{\\w+}")
              ? new Secret.Variable(text.substring(2, text.length() - 1), scalar.place())
              : new Secret.Written(directory.toString(), connection, key, scalar.place());
    } else if (inline == null || inline instanceof ConfigNode.Empty) {
      return Optional.empty();
    } else {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE, Problem.show(key) + " must be text", inline.place(), "quote it");
    }
    problems.attempt(secret::reveal);
    return Optional.of(secret);
  }

  private void listEntities(ConfigNode.Entry connection) {
    for (ConfigNode.Entry entity :
        connection.value().asMapping(connection.key()).section("entities").entries()) {
      EntityKey key = new EntityKey(connection.key(), entity.key());
      problems.check(
          () -> {
            ConfigNode.Mapping sides = entity.value().asMapping(entity.key());
            sides.get("read").ifPresent(node -> reads.put(key, node.asMapping("read")));
            sides.get("write").ifPresent(node -> writes.put(key, node.asMapping("write")));
            Options.read(sides, SIDES, inert);
          });
    }
  }

  /** Notes a {@code source()} call. */
  void read(EntityKey key, ConfigNode.Mapping options) {
    requireConnection(key.connection(), options.place());
    readCalls.putIfAbsent(key, options.place());
    declare(reads, key, options, "read");
  }

  /** Resolves a {@code sink()} call. */
  Optional<WriteSpec> write(EntityKey key, ConfigNode.Mapping options) {
    requireConnection(key.connection(), options.place());
    FileLine earlier = writeCalls.putIfAbsent(key, options.place());
    if (earlier != null) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          key + " is already written at " + earlier,
          options.place(),
          "write each entity once, with UNION ALL if it has two sources");
    }
    declare(writes, key, options, "write");
    return writeSpec(key, writes.getOrDefault(key, options));
  }

  /** Resolves the entities that are read, once every call is noted. Checks the unused ones too. */
  Map<EntityKey, ReadSpec> resolveReads() {
    Map<EntityKey, ReadSpec> resolved = new LinkedHashMap<>();
    readCalls.forEach(
        (key, call) ->
            readSpec(key, reads.getOrDefault(key, ConfigNode.Mapping.empty(call)))
                .ifPresent(read -> resolved.put(key, read)));
    reads.forEach(
        (key, written) -> {
          if (!readCalls.containsKey(key)) {
            readSpec(key, written);
          }
        });
    writes.forEach(
        (key, written) -> {
          if (!writeCalls.containsKey(key)) {
            writeSpec(key, written);
          }
        });
    return resolved;
  }

  private Optional<ReadSpec> readSpec(EntityKey key, ConfigNode.Mapping written) {
    return Optional.ofNullable(connections.get(key.connection()))
        .flatMap(
            found ->
                problems.attempt(
                    () ->
                        ReadSpec.of(
                            found.spec(), found.connector(), key.entity(), written, inert)));
  }

  private Optional<WriteSpec> writeSpec(EntityKey key, ConfigNode.Mapping written) {
    return Optional.ofNullable(connections.get(key.connection()))
        .flatMap(
            found ->
                problems.attempt(
                    () ->
                        WriteSpec.of(
                            found.spec(),
                            found.connector(),
                            key.entity(),
                            written,
                            project,
                            inert)));
  }

  /** Those that have no error, in the order of the file. */
  List<ConnectionSpec> connections() {
    return names.stream()
        .flatMap(name -> Stream.ofNullable(connections.get(name)))
        .map(Declared::spec)
        .toList();
  }

  /** A connection, unless it has an error. */
  Optional<ConnectionSpec> connection(String name, FileLine place) {
    requireConnection(name, place);
    return Optional.ofNullable(connections.get(name)).map(Declared::spec);
  }

  private void requireConnection(String name, FileLine place) {
    if (readable && !names.contains(name)) {
      throw new TidemarkException(
          ErrorCode.UNKNOWN_NAME,
          FILE + " has no connection " + Problem.show(name),
          place,
          NameSuggestions.among(name, names));
    }
  }

  private static void declare(
      Map<EntityKey, ConfigNode.Mapping> side,
      EntityKey key,
      ConfigNode.Mapping options,
      String verb) {
    if (options.entries().isEmpty()) {
      return;
    }
    ConfigNode.Mapping earlier = side.get(key);
    if (earlier == null || earlier.entries().isEmpty()) {
      side.put(key, options);
    } else if (!plain(earlier).equals(plain(options)) || earlier.place().file().equals(FILE)) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          key + " has " + verb + " options both here and at " + earlier.place(),
          options.place(),
          "keep them in one place");
    }
  }

  /** A node without its places, so that two calls with the same options compare equal. */
  private static Object plain(ConfigNode node) {
    if (node instanceof ConfigNode.Mapping mapping) {
      return mapping.entries().stream()
          .collect(Collectors.toMap(ConfigNode.Entry::key, entry -> plain(entry.value())));
    }
    if (node instanceof ConfigNode.Sequence list) {
      return list.items().stream().map(ConnectionCatalog::plain).toList();
    }
    return node instanceof ConfigNode.Scalar scalar ? scalar.text() : "";
  }
}
