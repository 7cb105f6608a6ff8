package dev.tidemark.testing.sqlserver;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.value.CompareMode;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.h2.value.ValueToObjectConverter;
import org.jspecify.annotations.Nullable;

/** H2, made to compare text as SQL Server does and to call back for T-SQL's functions. */
public final class Engine {
  private static final Map<String, Callback> CALLBACKS = new ConcurrentHashMap<>();

  /** A pure function. It is not asked about NULLs. */
  interface Body {
    @Nullable Object apply(List<Object> arguments);
  }

  private record Callback(List<SqlType> types, Body body) {}

  private Engine() {}

  static Connection connect(String database) {
    try {
      return new JdbcConnection(
          "jdbc:h2:mem:"
              + database
              + ";MODE=MSSQLServer;DB_CLOSE_ON_EXIT=FALSE;LOCK_TIMEOUT=50;TRACE_LEVEL_FILE=0",
          null,
          "sa",
          "",
          false);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Makes a database, which lasts as long as the connection that is returned. */
  static Connection create(String database) {
    Connection connection = connect(database);
    ((SessionLocal) ((JdbcConnection) connection).getSession())
        .getDatabase()
        .setCompareMode(
            new CompareMode(CompareMode.OFF, 0) {
              @Override
              public int compareString(String left, String right, boolean ignoreCase) {
                return super.compareString(unpadded(left), unpadded(right), ignoreCase);
              }
            });
    define(
        connection,
        "CREATE ALIAS CALLBACK DETERMINISTIC FOR '" + Engine.class.getName() + ".callback'");
    return connection;
  }

  static void define(Connection connection, String sql) {
    try (java.sql.Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** No collation, not even a binary one, sees trailing spaces. */
  static String unpadded(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  /** H2's SQL for a call. The same name and types must always mean the same function. */
  static String call(String name, List<Term> arguments, Body body) {
    List<SqlType> types = arguments.stream().map(Term::type).toList();
    String key = name + types;
    CALLBACKS.putIfAbsent(key, new Callback(types, body));
    return "CALLBACK("
        + quote(key)
        + arguments.stream().map(argument -> ", " + argument.sql()).collect(joining())
        + ")";
  }

  static String quote(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** For H2 to call. The first argument names the function. */
  public static Value callback(Value... values) {
    Callback callback = requireNonNull(CALLBACKS.get(values[0].getString()));
    List<Object> arguments = new ArrayList<>();
    for (int i = 1; i < values.length; i++) {
      if (values[i].getValueType() == Value.NULL) {
        return ValueNull.INSTANCE;
      }
      arguments.add(
          ValueToObjectConverter.valueToObject(
              callback.types().get(i - 1).family().holder, values[i], null));
    }
    return ValueToObjectConverter.objectToValue(
        null, callback.body().apply(arguments), Value.UNKNOWN);
  }
}
