package dev.tidemark.testing.sqlserver;

import static java.util.stream.Collectors.joining;

import dev.tidemark.testing.sqlserver.Scope.Condition;
import dev.tidemark.testing.sqlserver.Scope.Expression;
import dev.tidemark.testing.sqlserver.Scope.Query;
import dev.tidemark.testing.sqlserver.Scope.Relation;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Parses expressions and conditions. */
record Expressions(Tokens in) {
  Condition condition() {
    Condition left = conjunction();
    if (!in.accept("OR")) {
      return left;
    }
    Condition right = condition();
    return scope -> left.bind(scope) + " OR " + right.bind(scope);
  }

  private Condition conjunction() {
    Condition left = negation();
    if (!in.accept("AND")) {
      return left;
    }
    Condition right = conjunction();
    return scope -> left.bind(scope) + " AND " + right.bind(scope);
  }

  private Condition negation() {
    if (in.accept("NOT")) {
      return not(negation());
    }
    if (in.accept("EXISTS")) {
      Query query = subquery();
      return scope -> "EXISTS (" + query.bind(scope).sql() + ")";
    }
    return in.attempt(() -> in.enclosed(this::condition))
        .<Condition>map(inner -> scope -> "(" + inner.bind(scope) + ")")
        .orElseGet(this::predicate);
  }

  private static Condition not(Condition inner) {
    return scope -> "(NOT (" + inner.bind(scope) + "))";
  }

  private Condition predicate() {
    Expression left = expression();
    boolean is = in.accept("IS");
    boolean negated = in.accept("NOT");
    Condition test;
    if (is) {
      in.expect("NULL");
      test = scope -> "(" + left.bind(scope).sql() + " IS NULL)";
    } else if (in.accept("IN")) {
      test = membership(left);
    } else if (in.accept("BETWEEN")) {
      Expression low = expression();
      in.expect("AND");
      Expression high = expression();
      test =
          scope ->
              "("
                  + left.bind(scope).compare(">=", low.bind(scope))
                  + " AND "
                  + left.bind(scope).compare("<=", high.bind(scope))
                  + ")";
    } else if (in.accept("LIKE")) {
      Expression pattern = expression();
      String escape = in.accept("ESCAPE") ? in.take(Tokens.Kind.STRING) : "";
      test =
          scope ->
              "(" + Functions.like(left.bind(scope), pattern.bind(scope), escape).sql() + " = 1)";
    } else {
      String operator =
          in.acceptAny("=", "<>", "!=", "<=", ">=", "<", ">")
              .filter(found -> !negated)
              .orElseThrow(
                  () ->
                      new SqlError(
                          4145,
                          "An expression of non-boolean type specified in a context where a"
                              + " condition is expected, near '"
                              + in.peek(0).text()
                              + "'."));
      Expression right = expression();
      test = scope -> left.bind(scope).compare(operator, right.bind(scope));
    }
    return negated ? not(test) : test;
  }

  private Condition membership(Expression left) {
    if (in.at("(", "SELECT")) {
      Query query = subquery();
      return scope ->
          "(" + left.bind(scope).sql() + " IN (" + single(query.bind(scope)).sql() + "))";
    }
    List<Expression> items = in.enclosedList(this::expression);
    return scope ->
        items.stream()
            .map(item -> left.bind(scope).compare("=", item.bind(scope)))
            .collect(joining(" OR ", "(", ")"));
  }

  private Query subquery() {
    return in.enclosed(() -> new Queries(in).query(false));
  }

  private static Relation single(Relation relation) {
    if (relation.columns().size() != 1) {
      throw new SqlError(
          116, "Only one expression can be specified in the select list of this subquery.");
    }
    return relation;
  }

  Expression expression() {
    return chain(() -> chain(this::collated, "*", "/", "%"), "+", "-", "&");
  }

  private Expression chain(Supplier<Expression> operand, String... operators) {
    Expression chain = operand.get();
    for (Optional<String> next = in.acceptAny(operators);
        next.isPresent();
        next = in.acceptAny(operators)) {
      String operator = next.get();
      Expression left = chain;
      Expression right = operand.get();
      chain = scope -> Functions.arithmetic(operator, left.bind(scope), right.bind(scope));
    }
    return chain;
  }

  private Expression collated() {
    Expression inner = primary();
    if (!in.accept("COLLATE")) {
      return inner;
    }
    String collation = in.collation();
    return scope -> {
      Term term = inner.bind(scope);
      if (!term.type().isText() || term.type().is("xml")) {
        throw new SqlError(
            447, "Expression type " + term.type().name() + " is invalid for COLLATE clause.");
      }
      SqlType type = term.type().collated(collation);
      return new Term(
          "CAST(" + term.sql() + " AS " + type.h2() + ")", type, Term.Origin.COLLATED, "", null);
    };
  }

  /** A constant or a variable, which is all that EXEC takes as an argument. */
  Expression simple() {
    if (in.at(Tokens.Kind.VARIABLE)) {
      String name = in.take(Tokens.Kind.VARIABLE);
      return scope -> scope.frame().variable(name);
    }
    Term literal = literal();
    return scope -> literal;
  }

  private Term literal() {
    if (in.accept("NULL")) {
      return Term.NULL;
    }
    if (in.at(Tokens.Kind.STRING) || in.at(Tokens.Kind.UNICODE)) {
      boolean unicode = in.at(Tokens.Kind.UNICODE);
      String text = in.take(in.peek(0).kind());
      int size = text.length() > (unicode ? 4000 : 8000) ? SqlType.MAX : Math.max(1, text.length());
      return Term.constant(text, SqlType.LONG_TEXT)
          .cast(SqlType.text(unicode ? "nvarchar" : "varchar", size), 0, false);
    }
    if (in.at(Tokens.Kind.HEX)) {
      String digits = in.take(Tokens.Kind.HEX).substring(2);
      byte[] bytes = HexFormat.of().parseHex("0".repeat(digits.length() % 2) + digits);
      return Term.constant(
          bytes,
          new SqlType(
              "varbinary", bytes.length > 8000 ? SqlType.MAX : Math.max(1, bytes.length), 0, ""));
    }
    String digits = (in.accept("-") ? "-" : "") + in.take(Tokens.Kind.NUMBER);
    if (digits.matches(".*[eE].*")) {
      return Term.constant(Double.valueOf(digits), SqlType.FLOAT);
    }
    BigDecimal number = new BigDecimal(digits);
    int precision = Math.max(number.precision(), number.scale());
    if (precision > 38) {
      throw new SqlError(
          1007,
          "The number '"
              + digits
              + "' is out of the range for numeric representation (maximum precision 38).");
    }
    return !digits.contains(".") && number.unscaledValue().bitLength() < 32
        ? Term.constant(number.longValue(), SqlType.INT)
        : Term.constant(number, new SqlType("numeric", precision, number.scale(), ""));
  }

  private Expression primary() {
    if (in.at("(", "SELECT")) {
      Query query = subquery();
      return scope -> {
        Relation relation = single(query.bind(scope));
        return Term.computed(
            "(" + relation.sql() + ")", relation.types().get(0), relation.columns());
      };
    }
    if (in.at("(")) {
      return in.enclosed(this::expression);
    }
    if (in.peek(1).kind() != Tokens.Kind.NUMBER && in.accept("-")) {
      Expression inner = primary();
      return scope -> Functions.arithmetic("-", Term.constant(0L, SqlType.INT), inner.bind(scope));
    }
    if (in.accept("CASE")) {
      return choice();
    }
    if (in.accept("CURRENT_TIMESTAMP")) {
      return scope -> Functions.call("GETDATE", List.of(), scope.frame());
    }
    if (in.at("sys", ".") && in.peek(3).text().equals("(")) {
      in.expect("sys", ".");
    }
    if (in.at(Tokens.Kind.WORD) && in.peek(1).equals(new Tokens.Token(Tokens.Kind.SYMBOL, "("))) {
      String function = in.word();
      return Aggregates.NAMES.contains(function)
          ? new Aggregates(in).call(function)
          : in.enclosed(() -> call(function));
    }
    if (!in.atName()) {
      return simple();
    }
    List<String> parts = new ArrayList<>(List.of("", in.name()));
    while (in.accept(".")) {
      parts.add(in.name());
    }
    return scope -> scope.column(parts.get(parts.size() - 2), parts.get(parts.size() - 1));
  }

  private Expression choice() {
    Expression subject = in.at("WHEN") ? null : expression();
    List<Condition> tests = new ArrayList<>();
    List<Expression> results = new ArrayList<>();
    while (in.accept("WHEN")) {
      if (subject == null) {
        tests.add(condition());
      } else {
        Expression candidate = expression();
        tests.add(scope -> subject.bind(scope).compare("=", candidate.bind(scope)));
      }
      in.expect("THEN");
      results.add(expression());
    }
    results.add(in.accept("ELSE") ? expression() : scope -> Term.NULL);
    in.expect("END");
    return choice(tests, results);
  }

  private static Expression choice(List<Condition> tests, List<Expression> results) {
    return scope -> {
      List<Term> terms = bind(results, scope);
      SqlType type = Term.common(terms);
      return Term.computed(
          IntStream.range(0, tests.size())
              .mapToObj(
                  i -> " WHEN " + tests.get(i).bind(scope) + " THEN " + terms.get(i).as(type).sql())
              .collect(
                  joining("", "CASE", " ELSE " + terms.get(tests.size()).as(type).sql() + " END")),
          type,
          terms);
    };
  }

  private Expression call(String function) {
    if (function.matches("(TRY_)?(CAST|CONVERT)")) {
      return conversion(function);
    }
    if (function.equals("IIF")) {
      Condition test = condition();
      in.expect(",");
      return choice(List.of(test), in.list(this::expression));
    }
    String part = function.matches("DATE(ADD|DIFF|DIFF_BIG|PART)") ? " " + in.word() : "";
    if (!part.isEmpty()) {
      in.expect(",");
    }
    List<Expression> arguments = in.at(")") ? List.of() : in.list(this::expression);
    return scope -> Functions.call(function + part, bind(arguments, scope), scope.frame());
  }

  private Expression conversion(String function) {
    Expression value;
    SqlType type;
    if (function.endsWith("CAST")) {
      value = expression();
      in.expect("AS");
      type = in.type(30);
    } else {
      type = in.type(30);
      in.expect(",");
      value = expression();
    }
    int style =
        function.endsWith("CONVERT") && in.accept(",")
            ? Integer.parseInt(in.take(Tokens.Kind.NUMBER))
            : 0;
    return scope -> {
      Term term = value.bind(scope);
      return term.cast(
          term.type().isText() ? type.collated(term.type().collation()) : type,
          style,
          function.startsWith("TRY"));
    };
  }

  static List<Term> bind(List<Expression> expressions, Scope scope) {
    return expressions.stream().map(each -> each.bind(scope)).toList();
  }
}
