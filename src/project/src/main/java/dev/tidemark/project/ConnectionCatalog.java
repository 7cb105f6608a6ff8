package dev.tidemark.project;

import static java.util.Objects.requireNonNull;

import dev.tidemark.project.mirror.MirrorSpec;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.SupportsFileStore;
import dev.tidemark.spi.config.ConfigNode;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.config.Secret;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.NameSuggestions;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.ProblemCollector;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The connections of {@code connections.yml}, and the entities that this file and the pipelines
 * declare. A connection or an entity with an error is reported once and then left out, so that it
 * causes no further errors.
 */
final class ConnectionCatalog {
  static final String FILE = "connections.yml";

  private static final List<String> UNSUPPORTED_CONNECTORS =
      List.of("azureblob", "http", "sftp", "ducklake", "motherduck");

  private static final List<Option<?>> SIDES =
      List.of(Option.custom("read", "a map", ""), Option.custom("write", "a map", ""));

  private final ProjectFiles files;
  private final String project;
  private final Extensions extensions;
  private final ProblemCollector problems;
  private final Consumer<ConfigNode.Entry> ignored;
  private final Set<String> names = new LinkedHashSet<>();
  private final Map<String, SpecParser> connections = new HashMap<>();
  private final Map<EntityKey, ConfigNode.Mapping> reads = new LinkedHashMap<>();
  private final Map<EntityKey, ConfigNode.Mapping> writes = new LinkedHashMap<>();
  private final Map<EntityKey, FileLine> readCalls = new LinkedHashMap<>();
  private final Map<EntityKey, FileLine> writeCalls = new HashMap<>();
  private boolean readable;

  ConnectionCatalog(
      ProjectFiles files,
      String project,
      Extensions extensions,
      ProblemCollector problems,
      Consumer<ConfigNode.Entry> ignored) {
    this.files = files;
    this.project = project;
    this.extensions = extensions;
    this.problems = problems;
    this.ignored = ignored;
  }

  void load() {
    for (ConfigNode.Entry entry : files.yaml(FILE).entries()) {
      names.add(entry.key());
      problems.check(() -> connect(entry));
      problems.check(() -> listEntities(entry));
    }
    readable = true;
    connections().forEach(connection -> problems.check(() -> attachStorage(connection)));
  }

  /** Gives a connection the connection that its 'storage' names, which may be declared after it. */
  private void attachStorage(ConnectionSpec connection) {
    String name = connection.options().find(ConnectionSpec.STORAGE).orElse(null);
    if (name == null) {
      return;
    }
    FileLine place = connection.options().placeOf(ConnectionSpec.STORAGE);
    SpecParser storage = connections.get(name);
    SpecParser own = requireNonNull(connections.remove(connection.name()));
    requireConnection(name, place);
    if (storage == null) {
      return;
    }
    if (!(storage.connector() instanceof SupportsFileStore files) || files.uriScheme().isEmpty()) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          "'storage' names " + Problem.quote(name) + ", which is not an object store",
          place,
          "name an s3, gcs or azure connection, or remove 'storage' to use a local folder");
    }
    connections.put(
        connection.name(),
        new SpecParser(
            connection.withStorage(storage.connection()), own.connector(), extensions, ignored));
  }

  private void connect(ConfigNode.Entry entry) {
    String name = entry.key();
    if (!name.matches("[\\p{L}\\p{N}_-]+")) {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE,
          Problem.quote(name) + " cannot name a connection",
          entry.place(),
          "use letters, digits, _ and - only");
    }
    ConfigNode.Mapping written =
        new ConfigNode.Mapping(entry.value().asMapping(name).entries(), entry.place());
    ConnectorFactory connector = connector(name, written);
    List<Option<?>> declared = Option.concat(ConnectionSpec.OPTIONS, connector.connectionOptions());
    Map<String, Secret> secrets = new TreeMap<>();
    for (Option<?> option : declared) {
      if (option.use() == Option.Use.SECRET) {
        String key = option.name();
        problems.check(
            () -> secret(name, key, written).ifPresent(found -> secrets.put(key, found)));
      }
    }
    Options options = Options.read(written, declared, ignored);
    ConnectionSpec spec =
        new ConnectionSpec(
            name,
            connector.name(),
            Set.copyOf(connector.capabilities()),
            options,
            secrets,
            files.directory().toString());
    connections.put(name, new SpecParser(spec, connector, extensions, ignored));
  }

  private ConnectorFactory connector(String connection, ConfigNode.Mapping written) {
    List<String> known = extensions.connectors().stream().map(ConnectorFactory::name).toList();
    String choose = "use one of " + String.join(", ", known);
    ConfigNode node =
        written
            .get("connector")
            .orElseThrow(
                () ->
                    new TidemarkException(
                        ErrorCode.BAD_VALUE,
                        "connection " + Problem.quote(connection) + " has no 'connector'",
                        written.place(),
                        "add 'connector:' and " + choose));
    String name = OptionType.NAME.read("connector", node);
    if (UNSUPPORTED_CONNECTORS.contains(name) && !known.contains(name)) {
      String fix = name.equals("azureblob") ? "use the connector 'azure'" : choose;
      throw new TidemarkException(
          Problem.notSupported("the connector " + Problem.quote(name), node.place(), fix));
    }
    if (!known.contains(name)) {
      throw new TidemarkException(
          ErrorCode.UNKNOWN_NAME,
          "unknown connector " + Problem.quote(name),
          node.place(),
          NameSuggestions.nearest(name.replace("sql", ""), known).orElse(choose));
    }
    return extensions.connector(name).orElseThrow();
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
          new SecretLocations.InFile(
              files.directory().resolve(OptionType.PATH.read("password_file", file)).toString(),
              file.place());
    } else if (inline instanceof ConfigNode.Scalar scalar) {
      String text = scalar.text();
      secret =
          text.matches("\\$\\{\\w+}")
              ? new SecretLocations.InVariable(text.substring(2, text.length() - 1), scalar.place())
              : files.secret(connection, key, scalar);
    } else if (inline == null || inline instanceof ConfigNode.Empty) {
      return Optional.empty();
    } else {
      throw new TidemarkException(
          ErrorCode.BAD_VALUE, Problem.quote(key) + " must be text", inline.place(), "quote it");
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
            Options.read(sides, SIDES, ignored);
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
    claim(key, options.place());
    declare(writes, key, options, "write");
    return writeSpec(key, writes.getOrDefault(key, options));
  }

  /** Notes that a pipeline or a mirror writes an entity, and refuses a second writer. */
  void claim(EntityKey key, FileLine place) {
    FileLine earlier = writeCalls.putIfAbsent(key, place);
    if (earlier != null) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          key + " is already written at " + earlier,
          place,
          place.file().equals(MirrorSpec.FILE)
              ? "exclude the table from the mirror, or give one of the two another target"
              : "write each entity once, with UNION ALL if it has two sources");
    }
  }

  /** Resolves a read of a program, whose settings are added to those of {@code connections.yml}. */
  ReadSpec readInCode(EntityKey key, ConfigNode.Mapping given) {
    return parserOf(key, given).read(key.entity(), joined(key, reads.get(key), given));
  }

  /** The same for a write. */
  WriteSpec writeInCode(EntityKey key, ConfigNode.Mapping given) {
    return parserOf(key, given).write(key.entity(), joined(key, writes.get(key), given), project);
  }

  private SpecParser parserOf(EntityKey key, ConfigNode.Mapping given) {
    requireConnection(key.connection(), given.place());
    return requireNonNull(connections.get(key.connection()));
  }

  private static ConfigNode.Mapping joined(
      EntityKey key, ConfigNode.@Nullable Mapping declared, ConfigNode.Mapping given) {
    return declared == null ? given : SettingsJoiner.join(key.toString(), declared, given);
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
        .flatMap(found -> problems.attempt(() -> found.read(key.entity(), written)));
  }

  private Optional<WriteSpec> writeSpec(EntityKey key, ConfigNode.Mapping written) {
    return Optional.ofNullable(connections.get(key.connection()))
        .flatMap(found -> problems.attempt(() -> found.write(key.entity(), written, project)));
  }

  /** The connections that have no error, in the order of the file. */
  List<ConnectionSpec> connections() {
    return names.stream()
        .flatMap(name -> Stream.ofNullable(connections.get(name)))
        .map(SpecParser::connection)
        .toList();
  }

  /** A connection, unless it has an error. */
  Optional<ConnectionSpec> connection(String name, FileLine place) {
    requireConnection(name, place);
    return Optional.ofNullable(connections.get(name)).map(SpecParser::connection);
  }

  private void requireConnection(String name, FileLine place) {
    if (readable && !names.contains(name)) {
      throw new TidemarkException(
          ErrorCode.UNKNOWN_NAME,
          FILE + " has no connection " + Problem.quote(name),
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
    } else if (!SettingsJoiner.plain(earlier).equals(SettingsJoiner.plain(options))
        || earlier.place().file().equals(FILE)) {
      throw new TidemarkException(
          ErrorCode.CONFLICT,
          key + " has " + verb + " options both here and at " + earlier.place(),
          options.place(),
          "keep them in one place");
    }
  }
}
