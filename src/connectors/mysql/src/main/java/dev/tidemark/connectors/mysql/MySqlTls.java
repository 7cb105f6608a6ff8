package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.TlsFiles;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.mariadb.jdbc.client.tls.MariaDbX509TrustingManager;
import org.mariadb.jdbc.util.constants.Capabilities;

/** Applies an {@code ssl_mode} to the binlog's connection, and checks it on the driver's. */
record MySqlTls(String mode, TlsFiles files) {
  /** Empty for the CAs that Java itself trusts. As in libpq, a given CA is checked in any mode. */
  Optional<TrustManager[]> trustManagers() throws IOException, GeneralSecurityException {
    return files
        .trustManagers()
        .or(
            () ->
                mode.startsWith("verify")
                    ? Optional.empty()
                    : Optional.of(new TrustManager[] {new MariaDbX509TrustingManager()}));
  }

  boolean isRequired() {
    return mode.equals("require") || mode.startsWith("verify");
  }

  /**
   * Starts TLS on a connected socket, in any version that Java allows. The binlog library's own
   * factory knows only TLS 1.2.
   */
  SSLSocket wrap(Socket socket, String host) throws SocketException {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(files.keyManagers().orElse(null), trustManagers().orElse(null), null);
      SSLSocket secure =
          (SSLSocket) context.getSocketFactory().createSocket(socket, host, socket.getPort(), true);
      if (mode.equals("verify-full")) {
        SSLParameters parameters = secure.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        secure.setSSLParameters(parameters);
      }
      return secure;
    } catch (GeneralSecurityException | IOException e) {
      SocketException failure = new SocketException("TLS cannot be started: " + e.getMessage());
      failure.initCause(e);
      throw failure;
    }
  }

  /**
   * Whether a connection is encrypted. Our driver knows that even where a proxy ends TLS in front
   * of the server. An older driver that comes first on a cluster's class path does not, and ignores
   * {@code sslMode} too, so then the server is asked.
   */
  static boolean isInUse(Connection connection) throws SQLException {
    if (connection.getMetaData().getDriverMajorVersion() >= 3) {
      return connection
          .unwrap(org.mariadb.jdbc.Connection.class)
          .getContext()
          .hasClientCapability(Capabilities.SSL);
    }
    try (Statement statement = connection.createStatement();
        ResultSet status = statement.executeQuery("SHOW SESSION STATUS LIKE 'Ssl_cipher'")) {
      return status.next() && !status.getString(2).isEmpty();
    }
  }

  /** Refuses an unencrypted connection if the mode requires encryption. */
  void check(Connection connection) throws SQLException {
    if (isRequired() && !isInUse(connection)) {
      throw new SQLException("the connection is not encrypted, though ssl_mode is " + mode);
    }
  }

  /** The properties that give the driver the connection's files, if it has any. */
  String fileProperties() {
    return files.paths().isEmpty()
        ? ""
        : ";tlsSocketType=" + MySqlTlsPlugin.TYPE + files.asProperties();
  }

  /** The same mode, in the properties that drivers before version 3 understand. */
  String legacyProperties() {
    return switch (mode) {
      case "require" -> ";useSsl=true;trustServerCertificate=true";
      case "verify-ca" -> ";useSsl=true;disableSslHostnameVerification=true";
      case "verify-full" -> ";useSsl=true";
      default -> "";
    };
  }
}
