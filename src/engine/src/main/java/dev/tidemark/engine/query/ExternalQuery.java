package dev.tidemark.engine.query;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.io.BatchEncoder;
import dev.tidemark.spi.batch.Batch;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.spec.EntityKey;
import dev.tidemark.spi.spec.RunIdentity;
import dev.tidemark.spi.type.Identifiers;
import dev.tidemark.spi.type.Schema;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stands for the transforms of a user's own Beam pipeline, which produce the rows of one sink. The
 * engine knows only the columns of those rows, and never runs the transforms itself.
 *
 * @param sources the entity that the pipeline reads, if it commits one
 */
public record ExternalQuery(String name, List<EntityKey> sources, Schema columns) implements Query {
  /** Such code may do anything with any column. */
  public static final ColumnUse EVERY_COLUMN =
      new ColumnUse() {
        @Override
        public boolean reads(String column) {
          return true;
        }

        @Override
        public boolean computesWith(String column) {
          return true;
        }
      };

  public static ExternalQuery of(EntityKey target, List<EntityKey> sources, Schema columns) {
    return new ExternalQuery("beam:" + target, sources, columns);
  }

  @Override
  public String file() {
    return "TidemarkIO";
  }

  @Override
  public QueryRoute route() {
    return QueryRoute.WHOLE;
  }

  @Override
  public List<Query> withRefs() {
    return List.of(this);
  }

  @Override
  public List<DataCheck> checks() {
    return List.of();
  }

  @Override
  public ColumnUse columnUse() {
    return EVERY_COLUMN;
  }

  @Override
  public QueryDigest digest(List<String> sourceQueries, RunIdentity run) {
    return new QueryDigest(Identifiers.digest(String.join("\n", sourceQueries)), Map.of(), true);
  }

  @Override
  public String refreshCommand() {
    return refreshCommand(sources.isEmpty() ? "pipeline:" + name : sources.get(0).toString());
  }

  /** Says how to load all rows again, for the state record with this key. */
  public static String refreshCommand(String key) {
    return Problem.command("reset", key) + " and then the Beam pipeline";
  }

  /** An output column with the name of a source column is taken to hold that column. */
  @Override
  public BoundQuery bind(
      Map<EntityKey, Schema> inputs,
      Map<EntityKey, Schema> available,
      @Nullable ColumnOrigin order,
      boolean alwaysAddOrder) {
    Map<String, ColumnOrigin> origins = new HashMap<>();
    for (EntityKey source : sources) {
      for (String name : requireNonNull(available.get(source)).names()) {
        columns
            .find(name)
            .ifPresent(own -> origins.put(own.name(), new ColumnOrigin(source, name)));
      }
    }
    return new Bound(this, inputs, columns, origins);
  }

  private record Bound(
      Query query, Map<EntityKey, Schema> inputs, Schema output, Map<String, ColumnOrigin> origins)
      implements BoundQuery {
    @Override
    public Set<String> sourcesOf(String column) {
      return Stream.ofNullable(origins.get(column)).map(ColumnOrigin::column).collect(toSet());
    }

    @Override
    public Runner open() {
      throw runsElsewhere();
    }

    @Override
    public ForChanges forChanges(List<String> logged, List<String> keys, boolean sinksFillValues) {
      throw runsElsewhere();
    }

    @Override
    public BatchEncoder.Factory fileFormat(Schema columns) {
      throw runsElsewhere();
    }

    @Override
    public void runOnFiles(
        Function<EntityKey, List<Path>> files,
        Map<EntityKey, List<String>> latestBy,
        int threads,
        Path spill,
        Consumer<Batch> output) {
      throw runsElsewhere();
    }

    @Override
    public List<Problem> runChecks(List<Path> files, List<String> latestBy, Path spill) {
      throw runsElsewhere();
    }

    private static IllegalStateException runsElsewhere() {
      return new IllegalStateException("only the user's Beam pipeline runs an external query");
    }
  }
}
