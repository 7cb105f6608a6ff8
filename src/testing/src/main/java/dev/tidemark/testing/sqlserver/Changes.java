package dev.tidemark.testing.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.tidemark.testing.sqlserver.Scope.Condition;
import dev.tidemark.testing.sqlserver.Scope.Expression;
import dev.tidemark.testing.sqlserver.Scope.Query;
import dev.tidemark.testing.sqlserver.Scope.Range;
import dev.tidemark.testing.sqlserver.Scope.Relation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Parses INSERT, UPDATE, DELETE and MERGE. Each finds all its rows before it changes any. */
record Changes(Tokens in, UnaryOperator<Scope> with) {
  /** What is done to the rows that a condition picks. */
  private record Action(
      String verb, Condition when, List<String> columns, List<Expression> values) {}

  Step statement() {
    String verb = in.word();
    in.accept(verb.equals("DELETE") ? "FROM" : "INTO");
    ObjectName name = in.objectName();
    boolean locks = new Sources(in).hints();
    ToLongFunction<Scope> change =
        verb.equals("INSERT")
            ? insert(name)
            : verb.equals("MERGE") ? merge(name) : amend(name, verb);
    int command =
        switch (verb) {
          case "INSERT" -> 0xC3;
          case "DELETE" -> 0xC4;
          case "UPDATE" -> 0xC5;
          default -> 0x117;
        };
    return frame ->
        frame.counted(
            command,
            frame.backend.atomically(
                () -> {
                  if (locks) {
                    frame.backend.lock(frame.backend.catalog.table(name));
                  }
                  return change.applyAsLong(with.apply(frame.scope()));
                }));
  }

  private ToLongFunction<Scope> insert(ObjectName name) {
    List<String> names = new Queries(in).names();
    List<Query> sources =
        !in.accept("VALUES")
            ? List.of(new Queries(in).query(true))
            : in.list(
                () -> {
                  List<Expression> row = in.enclosedList(new Expressions(in)::expression);
                  return scope -> {
                    List<Term> terms = Expressions.bind(row, scope);
                    return new Relation("SELECT " + Queries.selectList(terms), terms);
                  };
                });
    if (sources.size() > 1000) {
      throw new SqlError(
          10_738,
          "The number of row value expressions in the INSERT statement exceeds the maximum allowed"
              + " number of 1000 row values.");
    }
    return scope -> {
      RowWriter writer = new RowWriter(scope.frame(), scope.frame().backend.catalog.table(name));
      List<Integer> columns = writer.insertable(names);
      long count = 0;
      for (Query source : sources) {
        Relation relation = source.bind(scope);
        writer.requireAssignable(columns, relation.columns());
        for (List<@Nullable Object> row :
            scope.frame().backend.rows(relation.sql(), relation.types())) {
          writer.insert(columns, relation.types(), row);
          count++;
        }
      }
      writer.fire("INSERT");
      return count;
    };
  }

  private Action update(Condition when) {
    in.expect("SET");
    List<String> columns = new ArrayList<>();
    List<Expression> values =
        in.list(
            () -> {
              columns.add(in.objectName().name());
              in.expect("=");
              return new Expressions(in).expression();
            });
    return new Action("UPDATE", when, columns, values);
  }

  /** An UPDATE or a DELETE, whose target may be an alias in its FROM clause. */
  private ToLongFunction<Scope> amend(ObjectName name, String verb) {
    Action action =
        verb.equals("UPDATE")
            ? update(scope -> "TRUE")
            : new Action(verb, scope -> "TRUE", List.of(), List.of());
    Sources.From from = in.accept("FROM") ? new Sources(in).from() : null;
    Condition where = new Queries(in).where();
    return outer -> {
      List<Range> ranges = new ArrayList<>();
      List<String> tables =
          new ArrayList<>(from == null ? List.of() : List.of(from.bind(outer, ranges)));
      if (ranges.stream().noneMatch(range -> range.name().equalsIgnoreCase(name.name()))) {
        ranges.add(outer.range(name.name(), outer.frame().relation(name, false)));
        tables.add(ranges.get(ranges.size() - 1).sql());
      }
      Range target =
          ranges.stream()
              .filter(range -> range.name().equalsIgnoreCase(name.name()))
              .findFirst()
              .orElseThrow();
      Scope scope = outer.with(ranges);
      Map<Long, Runnable> changes = new LinkedHashMap<>();
      find(
          action,
          target,
          scope,
          String.join(", ", tables) + " WHERE (" + where.bind(scope) + ")",
          changes::putIfAbsent);
      changes.values().forEach(Runnable::run);
      writer(target, scope).fire(verb);
      return changes.size();
    };
  }

  private static RowWriter writer(Range target, Scope scope) {
    return scope.frame().backend.catalog.entries().stream()
        .filter(StoredTable.class::isInstance)
        .map(StoredTable.class::cast)
        .filter(table -> table.store().equals(target.relation().sql()))
        .map(table -> new RowWriter(scope.frame(), table))
        .findFirst()
        .orElseThrow(() -> SqlError.unsupported("a change through a view"));
  }

  /** Locks the rows of an action, and hands over each one's id and change. */
  private static void find(
      Action action, Range target, Scope scope, String from, BiConsumer<Long, Runnable> found) {
    RowWriter writer = writer(target, scope);
    boolean inserts = action.verb().equals("INSERT");
    List<Integer> columns =
        inserts ? writer.insertable(action.columns()) : writer.updatable(action.columns());
    List<Term> terms = new ArrayList<>(Expressions.bind(action.values(), scope));
    writer.requireAssignable(columns, terms);
    terms.add(
        Term.computed(
            inserts ? "-ROWNUM()" : target.alias() + "._ROWID_", SqlType.BIGINT, List.of()));
    List<SqlType> types = terms.stream().map(Term::type).toList();
    String sql =
        "SELECT "
            + Queries.selectList(terms)
            + " FROM "
            + from
            + " AND ("
            + action.when().bind(scope)
            + ")"
            + (inserts ? "" : " FOR UPDATE");
    for (List<@Nullable Object> row : scope.frame().backend.rows(sql, types)) {
      long id = (Long) requireNonNull(row.get(columns.size()));
      found.accept(
          id,
          switch (action.verb()) {
            case "INSERT" -> () -> writer.insert(columns, types, row);
            case "UPDATE" -> () -> writer.update(id, columns, types, row);
            default -> () -> writer.delete(id);
          });
    }
  }

  private ToLongFunction<Scope> merge(ObjectName name) {
    String alias = new Sources(in).alias().orElse(name.name());
    in.expect("USING");
    Sources.From using = new Sources(in).table();
    in.expect("ON");
    Condition on = new Expressions(in).condition();
    List<Action> actions = new ArrayList<>();
    do {
      actions.add(when());
    } while (in.at("WHEN"));
    if (!in.at(";")) {
      throw new SqlError(10_713, "A MERGE statement must be terminated by a semi-colon (;).");
    }
    return outer -> {
      List<Range> ranges = new ArrayList<>();
      String source = using.bind(outer, ranges);
      Range target = outer.range(alias, outer.frame().backend.catalog.table(name).relation());
      Scope both = outer.with(List.of(ranges.get(0), target));
      String matches = "(" + on.bind(both) + ")";
      Map<Long, Runnable> changes = new LinkedHashMap<>();
      for (Action action : actions) {
        boolean inserts = action.verb().equals("INSERT");
        String from =
            inserts
                ? source
                    + " WHERE NOT EXISTS (SELECT 1 FROM "
                    + target.sql()
                    + " WHERE "
                    + matches
                    + ")"
                : source + ", " + target.sql() + " WHERE " + matches;
        find(
            action,
            target,
            inserts ? outer.with(ranges) : both,
            from,
            (id, change) -> {
              if (changes.put(id, change) != null) {
                throw new SqlError(
                    8672,
                    "The MERGE statement attempted to UPDATE or DELETE the same row more than"
                        + " once.");
              }
            });
      }
      changes.values().forEach(Runnable::run);
      actions.forEach(action -> writer(target, both).fire(action.verb()));
      return changes.size();
    };
  }

  private Action when() {
    in.expect("WHEN");
    boolean matched = !in.accept("NOT");
    in.expect("MATCHED");
    if (!matched) {
      in.accept("BY", "TARGET");
    }
    Condition when = in.accept("AND") ? new Expressions(in).condition() : scope -> "TRUE";
    in.expect("THEN");
    if (matched && in.accept("DELETE")) {
      return new Action("DELETE", when, List.of(), List.of());
    }
    in.expect(matched ? "UPDATE" : "INSERT");
    if (matched) {
      return update(when);
    }
    List<String> columns = new Queries(in).names();
    in.expect("VALUES");
    return new Action("INSERT", when, columns, in.enclosedList(new Expressions(in)::expression));
  }
}
