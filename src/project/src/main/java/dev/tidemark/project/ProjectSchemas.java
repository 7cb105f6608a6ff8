package dev.tidemark.project;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.engine.query.DataCheck;
import dev.tidemark.project.mirror.MirrorSpec;
import dev.tidemark.project.mirror.TableRule;
import dev.tidemark.spi.ConnectorFactory;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.spec.ConnectionSpec;
import dev.tidemark.spi.spec.ReadSpec;
import dev.tidemark.spi.spec.RetrySettings;
import dev.tidemark.spi.spec.SyncOptions;
import dev.tidemark.spi.spec.WriteSpec;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The project files as JSON Schema, made from the declarations that read them. */
public final class ProjectSchemas {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private ProjectSchemas() {}

  /** By the name of each one's file. */
  public static Map<String, JsonNode> all(Extensions extensions) {
    ObjectNode project =
        object(
            ProjectSettings.OPTIONS,
            Map.of(
                "state",
                object(new StateSettings(extensions).options(), Map.of()),
                "notify",
                object(ProjectSettings.NOTIFY_OPTIONS, Map.of()),
                "warnings",
                object(ProjectSettings.WARNING_OPTIONS, Map.of()),
                "engine",
                object(ProjectSettings.ENGINE_OPTIONS, Map.of())
                    .put("additionalProperties", true)));
    ObjectNode sidecar =
        object(
            ProjectLoader.SIDECAR_OPTIONS,
            Map.of("checks", typed("array", "null").set("items", check())));
    Map<String, JsonNode> schemas = new TreeMap<>();
    Map.of(
            "project",
            project,
            "connections",
            typed("object").<ObjectNode>set("additionalProperties", connection(extensions)),
            "mirrors",
            typed("object", "null").<ObjectNode>set("additionalProperties", mirror()),
            "pipeline",
            sidecar)
        .forEach(
            (name, schema) ->
                schemas.put(
                    name + ".json",
                    JSON.objectNode()
                        .put("$schema", "http://json-schema.org/draft-07/schema#")
                        .setAll(schema)));
    return schemas;
  }

  /** Which keys there are depends on the connector. */
  private static ObjectNode connection(Extensions extensions) {
    ObjectNode any = typed("object");
    any.putArray("required").add("connector");
    ArrayNode names = any.putObject("properties").putObject("connector").putArray("enum");
    ArrayNode cases = any.putArray("allOf");
    for (ConnectorFactory connector : extensions.connectors()) {
      names.add(connector.name());
      ObjectNode read =
          object(
              Option.concat(ReadSpec.OPTIONS, connector.readOptions()),
              Map.of("sync", object(SyncOptions.OPTIONS, Map.of())));
      ObjectNode entity = typed("object", "null").put("additionalProperties", false);
      entity
          .putObject("properties")
          .<ObjectNode>set("read", read)
          .set(
              "write",
              object(Option.concat(WriteSpec.OPTIONS, connector.writeOptions()), Map.of()));
      ObjectNode when = cases.addObject();
      when.putObject("if")
          .putObject("properties")
          .putObject("connector")
          .put("const", connector.name());
      when.set(
          "then",
          object(
              Option.concat(ConnectionSpec.OPTIONS, connector.connectionOptions()),
              Map.of("entities", typed("object", "null").set("additionalProperties", entity))));
    }
    return any;
  }

  /**
   * A read and a write may also have the settings of their connectors, which this file does not
   * name.
   */
  private static ObjectNode mirror() {
    ObjectNode read =
        object(ReadSpec.OPTIONS, Map.of("sync", object(SyncOptions.OPTIONS, Map.of())))
            .put("additionalProperties", true);
    ObjectNode write = object(WriteSpec.OPTIONS, Map.of()).put("additionalProperties", true);
    ObjectNode override = object(TableRule.OVERRIDE_OPTIONS, Map.of("read", read, "write", write));
    return object(
        MirrorSpec.OPTIONS,
        Map.of(
            "read",
            read,
            "write",
            write,
            "overrides",
            typed("object", "null").set("additionalProperties", override)));
  }

  private static ObjectNode check() {
    ObjectNode check = object(DataCheck.OPTIONS, Map.of());
    for (DataCheck.Kind kind : DataCheck.Kind.values()) {
      ObjectNode own = object(Option.concat(kind.options(), DataCheck.OPTIONS), Map.of());
      if (kind.options().contains(DataCheck.COLUMNS)) {
        own.withArrayProperty("type").add("array").add("string");
      }
      check.withObjectProperty("properties").set(kind.label(), own);
    }
    return check;
  }

  /** {@code nested} has the schemas of the maps and lists that are read by hand. */
  private static ObjectNode object(List<Option<?>> options, Map<String, ObjectNode> nested) {
    ObjectNode object = typed("object", "null").put("additionalProperties", false);
    ObjectNode properties = object.putObject("properties");
    for (Option<?> option : options) {
      if (option.use() == Option.Use.IGNORED) {
        properties.putObject(option.name()).put("description", "Accepted, with no effect.");
      } else if (option.use() != Option.Use.UNSUPPORTED) {
        ObjectNode value =
            option.name().equals("retry")
                ? object(RetrySettings.OPTIONS, Map.of())
                : nested.getOrDefault(option.name(), value(option.type()));
        properties.set(
            option.name(),
            value.put(
                "description", option.help() + " It is " + option.type().description() + "."));
      }
      if (option.use() == Option.Use.REQUIRED) {
        object.withArrayProperty("required").add(option.name());
      }
    }
    return object;
  }

  /** Any scalar may be quoted, or come from the environment. */
  private static ObjectNode value(OptionType<?> shape) {
    if (shape.description().startsWith("a map")) {
      return typed("object", "null");
    }
    if (shape.choices().isEmpty() && !shape.equals(OptionType.FLAG)) {
      return shape.description().contains("list")
          ? typed("array", "string")
          : typed("string", "number", "boolean");
    }
    ObjectNode value = JSON.objectNode();
    ArrayNode forms = value.putArray("anyOf");
    ArrayNode choices = forms.addObject().putArray("enum");
    for (String choice :
        shape.equals(OptionType.FLAG) ? List.of("true", "false") : shape.choices()) {
      choices.add(
          choice.matches("true|false")
              ? JSON.booleanNode(Boolean.parseBoolean(choice))
              : JSON.textNode(choice));
    }
    forms.add(typed("string").put("pattern", "\\$\\{|^(true|false)$"));
    return value;
  }

  private static ObjectNode typed(String... types) {
    ObjectNode schema = JSON.objectNode();
    Stream.of(types).forEach(schema.putArray("type")::add);
    return schema;
  }
}
