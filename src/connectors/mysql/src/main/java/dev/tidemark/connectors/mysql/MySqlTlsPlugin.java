package dev.tidemark.connectors.mysql;

import dev.tidemark.connectors.jdbc.TlsFiles;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.plugin.tls.main.DefaultTlsSocketPlugin;

/**
 * Gives the driver the {@link TlsFiles} of a connection. The driver finds this class as a service.
 */
public final class MySqlTlsPlugin extends DefaultTlsSocketPlugin {
  static final String TYPE = "tidemark";

  @Override
  public String type() {
    return TYPE;
  }

  @Override
  public TrustManager[] getTrustManager(
      Configuration settings, ExceptionFactory errors, HostAddress host) throws SQLException {
    try {
      Optional<TrustManager[]> own = TlsFiles.from(settings.nonMappedOptions()).trustManagers();
      return own.isPresent() ? own.get() : super.getTrustManager(settings, errors, host);
    } catch (IOException | GeneralSecurityException e) {
      throw new SQLException("cannot read 'ssl_root_cert': " + e.getMessage(), e);
    }
  }

  @Override
  public KeyManager[] getKeyManager(Configuration settings, ExceptionFactory errors)
      throws SQLException {
    try {
      return TlsFiles.from(settings.nonMappedOptions()).keyManagers().orElse(new KeyManager[0]);
    } catch (IOException | GeneralSecurityException e) {
      throw new SQLException("cannot read 'ssl_cert' or 'ssl_key': " + e.getMessage(), e);
    }
  }
}
