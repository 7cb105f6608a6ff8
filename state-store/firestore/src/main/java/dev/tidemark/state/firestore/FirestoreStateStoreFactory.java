package dev.tidemark.state.firestore;

import dev.tidemark.spi.JdbcLink;
import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.FileLine;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.state.StateSpec;
import dev.tidemark.state.StateStore;
import dev.tidemark.state.StateStoreFactory;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@code firestore} state store. */
public final class FirestoreStateStoreFactory implements StateStoreFactory {
  private static final Option<String> PROJECT =
      Option.of("project", OptionType.NAME, "For `firestore`: the Google Cloud project.");
  private static final Option<String> COLLECTION =
      Option.of(
              "collection",
              OptionType.matching("a name with no slash", "(?!__)[\\w-]{1,200}"),
              "For `firestore`: the top-level collection.")
          .orElse("tidemark");
  private static final Option<String> EMULATOR =
      Option.of(
          "emulator",
          OptionType.matching("host:port", ".+:\\d+"),
          "For `firestore`: an emulator to use. `FIRESTORE_EMULATOR_HOST` if absent.");

  /** A collection in Firestore, or in an emulator of it. */
  record Location(String project, String collection, @Nullable String emulator) {}

  @Override
  public String name() {
    return "firestore";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(PROJECT, COLLECTION, EMULATOR);
  }

  @Override
  public List<Option<?>> requiredOptions() {
    return List.of(PROJECT);
  }

  @Override
  public Options withEnvironment(Options options) {
    String emulator = System.getenv("FIRESTORE_EMULATOR_HOST");
    return emulator == null || options.has(EMULATOR) ? options : options.with(EMULATOR, emulator);
  }

  @Override
  public void checkOnCluster(StateSpec spec, Predicate<String> isOnlyOnThisMachine) {
    if (spec.options().find(EMULATOR).filter(isOnlyOnThisMachine).isPresent()) {
      throw new TidemarkException(
          ErrorCode.OUT_OF_REACH,
          "the Firestore emulator is on this machine's loopback, which remote workers cannot reach",
          FileLine.of(spec.options().place().file()),
          "give an address that they reach");
    }
  }

  @Override
  public StateStore open(StateSpec spec, String project, Supplier<JdbcLink> links) {
    Options options = spec.options();
    return new FirestoreStateStore(
        new Location(
            options.get(PROJECT), options.get(COLLECTION), options.find(EMULATOR).orElse(null)),
        project);
  }
}
