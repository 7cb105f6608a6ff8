package dev.tidemark.testing.sqlserver;

import static java.util.Objects.requireNonNull;

import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An expression whose names are resolved.
 *
 * @param sql the same in H2's dialect
 * @param name of the column, if it is one; else empty
 * @param value if it is a constant
 */
record Term(String sql, SqlType type, Origin origin, String name, @Nullable Object value) {
  static final Term NULL = new Term("NULL", SqlType.INT, Origin.CONSTANT, "", null);

  /** Of two collations, that of the later origin is used. */
  enum Origin {
    CONSTANT,
    COMPUTED,
    COLUMN,
    COLLATED
  }

  static Term constant(@Nullable Object value, SqlType type) {
    String literal =
        value == null
            ? "NULL"
            : value instanceof byte[] bytes
                ? "X'" + HexFormat.of().formatHex(bytes) + "'"
                : Engine.quote(
                    value instanceof OffsetDateTime zoned
                        ? DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(zoned)
                        : value.toString());
    return new Term("CAST(" + literal + " AS " + type.h2() + ")", type, Origin.CONSTANT, "", value);
  }

  static Term computed(String sql, SqlType type, List<Term> from) {
    Origin origin =
        from.stream()
            .filter(term -> term.type.isText())
            .map(Term::origin)
            .reduce(Origin.COMPUTED, BinaryOperator.maxBy(Comparator.<Origin>naturalOrder()));
    return new Term("CAST(" + sql + " AS " + type.h2() + ")", type, origin, "", null);
  }

  /** A function that is NULL if any argument is. */
  static Term call(String name, SqlType type, List<Term> arguments, Engine.Body body) {
    if (arguments.stream().allMatch(Term::isConstant)) {
      return constant(
          arguments.stream().anyMatch(term -> term.value == null)
              ? null
              : body.apply(arguments.stream().map(term -> requireNonNull(term.value)).toList()),
          type);
    }
    return computed(Engine.call(name + " " + type, arguments, body), type, arguments);
  }

  boolean isConstant() {
    return origin == Origin.CONSTANT;
  }

  /** Whether it is the word NULL, which takes any type. */
  boolean isUntyped() {
    return sql.equals("NULL");
  }

  Term named(String other) {
    return new Term(sql, type, origin, other, value);
  }

  Term cast(SqlType to, int style, boolean tries) {
    if (isUntyped()) {
      return constant(null, to);
    }
    Cast cast = new Cast(type, to, style);
    cast.requireAllowed();
    return call(
        "cast " + style + tries,
        to,
        List.of(this),
        values -> {
          try {
            return cast.apply(values.get(0));
          } catch (SqlError e) {
            if (tries) {
              return null;
            }
            throw e;
          }
        });
  }

  /** Converts it without a CAST. */
  Term as(SqlType to) {
    if (isUntyped()) {
      return constant(null, to);
    }
    if (type.equals(to)) {
      return this;
    }
    new Cast(type, to, 0).requireImplicit();
    boolean same =
        type.family() == to.family()
            && (to.isNumber()
                ? !to.is("real") && to.scale() >= type.scale() && !type.outranks(to)
                : to.is("nvarchar", "varbinary") && to.size() == SqlType.MAX);
    return same && !isConstant()
        ? (type.h2().equals(to.h2())
            ? new Term(sql, to, origin, "", null)
            : computed(sql, to, List.of(this)))
        : cast(to, 0, false);
  }

  /** The type in which some terms meet. */
  static SqlType common(List<Term> all) {
    List<Term> terms = all.stream().filter(term -> !term.isUntyped()).toList();
    SqlType top =
        terms.stream()
            .map(Term::type)
            .reduce((left, right) -> right.outranks(left) ? right : left)
            .orElse(SqlType.INT);
    if (terms.stream().allMatch(term -> term.type.equals(top))) {
      return top;
    }
    int scale =
        terms.stream()
            .mapToInt(term -> term.type.is("datetime") ? 7 : term.type.scale())
            .max()
            .orElse(0);
    if (top.is("decimal", "numeric")) {
      return new SqlType(top.name(), 38, scale, "");
    }
    if (top.is("time", "datetime2", "datetimeoffset")) {
      return new SqlType(top.name(), 0, scale, "");
    }

    if (top.isText()) {
      return SqlType.text(top.isUnicode() ? "nvarchar" : "varchar", SqlType.MAX)
          .collated(collation(terms));
    }
    return top.family() == SqlType.Family.BINARY
        ? new SqlType("varbinary", SqlType.MAX, 0, "")
        : top;
  }

  private static String collation(List<Term> terms) {
    Term best =
        terms.stream()
            .filter(term -> term.type.isText())
            .max(Comparator.comparing(Term::origin))
            .orElseThrow();
    for (Term term : terms) {
      if (term.type.isText()
          && term.origin == best.origin
          && best.origin.compareTo(Origin.COLUMN) >= 0
          && !term.type.collation().equalsIgnoreCase(best.type.collation())) {
        throw new SqlError(
            468,
            "Cannot resolve the collation conflict between \""
                + term.type.collation()
                + "\" and \""
                + best.type.collation()
                + "\".");
      }
    }
    return best.type.collation();
  }

  /** A comparison in H2's dialect. */
  String compare(String operator, Term other) {
    type.requireComparable();
    other.type.requireComparable();
    SqlType common = common(List.of(this, other));
    return "(" + comparable(common) + " " + operator + " " + other.comparable(common) + ")";
  }

  /** Bytes are compared as if the shorter had zeros after it. */
  private String comparable(SqlType common) {
    if (common.family() != SqlType.Family.BINARY) {
      return as(common).sql;
    }
    return call(
            "unpadded",
            common,
            List.of(as(common)),
            values -> {
              byte[] bytes = (byte[]) values.get(0);
              int end = bytes.length;
              while (end > 0 && bytes[end - 1] == 0) {
                end--;
              }
              return Arrays.copyOf(bytes, end);
            })
        .sql;
  }
}
