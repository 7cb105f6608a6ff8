package dev.tidemark.pipelines.runner;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** The Beam options that a user gave. */
public record BeamArguments(List<String> arguments) {
  /** Refuses those that Tidemark sets itself. */
  public BeamArguments refusing(String... names) {
    for (String name : names) {
      if (has(name)) {
        throw new IllegalArgumentException("Tidemark sets --" + name + " itself");
      }
    }
    return this;
  }

  public boolean has(String name) {
    return arguments.stream()
        .anyMatch(
            argument -> argument.equals("--" + name) || argument.startsWith("--" + name + "="));
  }

  /** As a URI or an absolute path. Finding it does not load Beam. */
  public Optional<String> tempLocation() {
    String option = "--tempLocation=";
    return arguments.stream()
        .filter(argument -> argument.startsWith(option))
        .findFirst()
        .map(argument -> argument.substring(option.length()).replaceFirst("^file:(//)?", ""))
        .map(temp -> temp.contains("://") ? temp : Path.of(temp).toAbsolutePath().toString());
  }

  public <T extends PipelineOptions> T parse(Class<T> type) {
    return PipelineOptionsFactory.fromArgs(arguments.toArray(String[]::new)).as(type);
  }

  /** The jar that holds a class, if it is in one, as what workers need to be sent. */
  public static Optional<String> jarOf(Class<?> type) {
    try {
      return Optional.of(
              Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString())
          .filter(path -> path.endsWith(".jar"));
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
