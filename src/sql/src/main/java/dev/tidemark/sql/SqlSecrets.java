package dev.tidemark.sql;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.tidemark.spi.config.EnvironmentVariables;
import dev.tidemark.spi.problem.SecretMask;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps the values of {@code secret()} out of a job. The SQL holds a placeholder in a string, which
 * the process that runs the query replaces with its own environment variable.
 */
public final class SqlSecrets {
  private static final Pattern PLACEHOLDER = Pattern.compile("<tidemark secret (\\w+)>");

  private SqlSecrets() {}

  public static String placeholder(String variable) {
    Optional.ofNullable(System.getenv(variable)).ifPresent(SecretMask::add);
    return "<tidemark secret " + variable + ">";
  }

  static BoundSqlQuery reveal(BoundSqlQuery bound) {
    SqlQuery query = bound.query();
    if (query.withRefs().stream().noneMatch(part -> PLACEHOLDER.matcher(part.sql()).find())) {
      return bound;
    }
    List<SqlQuery> refs = query.refs().stream().map(ref -> reveal(ref, List.of())).toList();
    return new BoundSqlQuery(
        reveal(query, refs),
        inSql(bound.sql(), query),
        bound.inputs(),
        bound.actual(),
        bound.output(),
        bound.origins());
  }

  private static SqlQuery reveal(SqlQuery query, List<SqlQuery> refs) {
    String tree =
        fill(
            query.tree(),
            query,
            value -> new String(JsonStringEncoder.getInstance().quoteAsString(value)));
    return query.rewritten(inSql(query.sql(), query), tree, refs);
  }

  private static String inSql(String sql, SqlQuery query) {
    return fill(sql, query, value -> value.replace("'", "''"));
  }

  private static String fill(String text, SqlQuery query, UnaryOperator<String> escape) {
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(
            found -> {
              String value =
                  EnvironmentVariables.require(found.group(1), query.placeOf(found.group(1)));
              SecretMask.add(value);
              return Matcher.quoteReplacement(escape.apply(value));
            });
  }
}
