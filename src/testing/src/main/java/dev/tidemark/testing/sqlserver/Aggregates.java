package dev.tidemark.testing.sqlserver;

import dev.tidemark.testing.sqlserver.Scope.Expression;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Parses aggregates and window functions. */
record Aggregates(Tokens in) {
  static final Set<String> NAMES =
      Set.of(
          "COUNT",
          "COUNT_BIG",
          "MIN",
          "MAX",
          "SUM",
          "ROW_NUMBER",
          "RANK",
          "DENSE_RANK",
          "NTILE",
          "LEAD",
          "LAG");

  Expression call(String function) {
    in.expect("(");
    String prefix = in.acceptAny("DISTINCT", "*").orElse("");
    Expression argument = in.at(")") ? null : new Expressions(in).expression();
    in.expect(")");
    boolean ranks = !function.matches("COUNT.*|MIN|MAX|SUM");
    Function<Scope, String> window = ranks || in.at("OVER") ? window(ranks) : scope -> "";
    return scope -> {
      Term term = argument == null ? Term.NULL : argument.bind(scope);
      if (function.matches("MIN|MAX|SUM")
          && (term.type().is("bit") || (function.equals("SUM") && !term.type().isNumber()))) {
        throw new SqlError(
            8117,
            "Operand data type "
                + term.type().name()
                + " is invalid for "
                + function
                + " operator.");
      }
      term.type().requireComparable();
      SqlType type =
          function.equals("COUNT")
              ? SqlType.INT
              : function.equals("COUNT_BIG") || (ranks && !function.matches("LEAD|LAG"))
                  ? SqlType.BIGINT
                  : term.type();
      return Term.computed(
          function.replace("_BIG", "")
              + "("
              + prefix
              + (argument == null ? "" : " " + term.sql())
              + ")"
              + window.apply(scope),
          type,
          List.of(term));
    };
  }

  private Function<Scope, String> window(boolean needsOrder) {
    in.expect("OVER", "(");
    List<Expression> partition =
        in.accept("PARTITION", "BY") ? in.list(new Expressions(in)::expression) : List.of();
    List<Queries.SortKey> order = new Queries(in).order();
    if (needsOrder && order.isEmpty()) {
      throw new SqlError(4112, "A ranking function must have an OVER clause with ORDER BY.");
    }
    in.expect(")");
    return scope ->
        " OVER ("
            + Queries.clause(
                "PARTITION BY ", partition.stream().map(key -> Queries.comparable(key.bind(scope))))
            + Queries.clause(
                " ORDER BY ",
                order.stream()
                    .map(key -> Queries.comparable(key.expression().bind(scope)) + key.direction()))
            + ")";
  }
}
