package dev.tidemark.connectors.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A proxy that reports each driver call to a {@link ConnectionWatchdog}. It is for drivers whose
 * sockets cannot be watched, such as a driver that the user supplies.
 */
record DriverCallTimer(Object target, ConnectionWatchdog watchdog) implements InvocationHandler {
  private static final Set<Class<?>> WRAPPED =
      Set.of(Statement.class, PreparedStatement.class, ResultSet.class, DatabaseMetaData.class);

  /** Logs in on another thread, since JDBC has no login timeout that every driver obeys. */
  static Connection connect(DatabaseLogin login, Duration limit, ConnectionWatchdog watchdog)
      throws SQLException {
    CompletableFuture<Connection> result = new CompletableFuture<>();
    Thread thread = new Thread(() -> logIn(login, result), "tidemark-login");
    thread.setDaemon(true);
    thread.start();
    try {
      Connection connection =
          (limit.isZero() ? result : result.orTimeout(limit.toSeconds(), TimeUnit.SECONDS)).join();
      watchdog.closeOnDisconnect(() -> connection.abort(Runnable::run));
      return (Connection) wrap(Connection.class, connection, watchdog);
    } catch (CompletionException e) {
      if (e.getCause() instanceof TimeoutException) {
        throw new SilentServerException(limit);
      }
      throw e.getCause() instanceof SQLException refused ? refused : new SQLException(e.getCause());
    }
  }

  private static void logIn(DatabaseLogin login, CompletableFuture<Connection> result) {
    try {
      Connection connection = login.connect();
      if (!result.complete(connection)) {
        connection.close();
      }
    } catch (SQLException | RuntimeException | LinkageError e) {
      result.completeExceptionally(e);
    }
  }

  private static Object wrap(Class<?> type, Object target, ConnectionWatchdog watchdog) {
    return Proxy.newProxyInstance(
        DriverCallTimer.class.getClassLoader(),
        new Class<?>[] {type},
        new DriverCallTimer(target, watchdog));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    watchdog.callStarted();
    try {
      Object result = method.invoke(target, arguments);
      Class<?> type = method.getReturnType();
      return result != null && WRAPPED.contains(type) ? wrap(type, result, watchdog) : result;
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    } finally {
      watchdog.callEnded();
    }
  }
}
