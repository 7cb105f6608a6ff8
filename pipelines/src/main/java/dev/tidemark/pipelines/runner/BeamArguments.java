package dev.tidemark.pipelines.runner;

import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** The Beam options that a user gave. */
public record BeamArguments(List<String> arguments) {
  /** Refuses the options that Tidemark sets itself. */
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

  /** Returns {@code --tempLocation} as a URI or an absolute path, without loading Beam. */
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

  /** Returns the jar that contains a class, so that the jar can be sent to the workers. */
  public static Optional<String> jarOf(Class<?> type) {
    try {
      URI location = type.getProtectionDomain().getCodeSource().getLocation().toURI();
      return Optional.of(Path.of(location).toString()).filter(path -> path.endsWith(".jar"));
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
