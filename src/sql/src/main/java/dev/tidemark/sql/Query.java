package dev.tidemark.sql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.core.problem.FileLine;
import dev.tidemark.core.problem.Problem;
import dev.tidemark.core.problem.TidemarkException;
import dev.tidemark.core.project.DataCheck;
import dev.tidemark.core.project.EntityKey;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's SQL, analysed as far as it can be without seeing its sources.
 *
 * @param sql with no trailing semicolon, and without its watermark comparisons
 * @param written the query as it stands in its file
 * @param tree the same query as a syntax tree, in JSON
 * @param sources the entities that it reads, through its refs too
 * @param refs the queries that it needs, each after those that it needs in turn
 * @param aggregates whether it or a ref groups rows or has a window
 * @param unknownCall the error for a function that it calls and DuckDB does not have
 */
public record Query(
    String name,
    String file,
    String sql,
    String written,
    String tree,
    QueryRoute route,
    List<EntityKey> sources,
    List<Query> refs,
    Map<EntityKey, SqlWatermarkBounds> bounds,
    boolean aggregates,
    List<DataCheck> checks,
    @Nullable Problem unknownCall)
    implements Serializable {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Whether its rows are looked at before they are published. */
  public boolean checksSlices() {
    return checks.stream().anyMatch(DataCheck::isOfSlice);
  }

  /**
   * Call this before refusing SQL that is not row-wise. A mistyped function makes it seem so, and
   * is then the real cause.
   */
  public void requireKnownFunctions() {
    for (Query part : withRefs()) {
      if (part.unknownCall != null) {
        throw new TidemarkException(part.unknownCall);
      }
    }
  }

  /** Its refs, then itself. */
  public List<Query> withRefs() {
    return Stream.concat(refs.stream(), Stream.of(this)).toList();
  }

  /**
   * Whether it matches rows against an entity's, and would so take an old row for a missing one.
   */
  public boolean looksUp(EntityKey entity) {
    Predicate<JsonNode> isEntity = table -> SyntaxTrees.relation(table).equals(entity.relation());
    List<ObjectNode> nodes =
        withRefs().stream().flatMap(part -> SyntaxTrees.all(part.root()).stream()).toList();
    boolean matches =
        nodes.stream().anyMatch(node -> SyntaxTrees.is(node, "JOIN") || node.has("subquery_type"));
    return (matches && nodes.stream().filter(isEntity).count() > 1)
        || nodes.stream()
            .flatMap(node -> SyntaxTrees.optionalTables(node).stream())
            .anyMatch(isEntity);
  }

  /** A ref is in the list of each later ref too, so comparing whole refs takes exponential time. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Query query && identity().equals(query.identity());
  }

  @Override
  public int hashCode() {
    return identity().hashCode();
  }

  private List<List<String>> identity() {
    return withRefs().stream().map(part -> List.of(part.name, part.sql)).toList();
  }

  /** The first line of the file that has a word, outside comments. */
  FileLine placeOf(String word) {
    return placeOf(word, file, written);
  }

  static FileLine placeOf(String word, String file, String written) {
    Pattern pattern =
        Pattern.compile("(?<!\\w)" + Pattern.quote(word) + "(?!\\w)", Pattern.CASE_INSENSITIVE);
    List<String> lines = written.lines().map(line -> line.replaceFirst("--.*", "")).toList();
    return new FileLine(
        file,
        1
            + IntStream.range(0, lines.size())
                .filter(i -> pattern.matcher(lines.get(i)).find())
                .findFirst()
                .orElse(-1));
  }

  ObjectNode root() {
    try {
      return (ObjectNode) JSON.readTree(tree);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }
}
