package dev.tidemark.connectors.postgres;

import dev.tidemark.connectors.jdbc.TlsFiles;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.postgresql.ssl.NonValidatingFactory;
import org.postgresql.ssl.WrappedFactory;

/**
 * Gives the driver the {@link TlsFiles} of a connection. The driver itself checks the host's name.
 */
public final class PostgresTlsFactory extends WrappedFactory {
  /** The driver calls this with the connection's properties. */
  public PostgresTlsFactory(Properties driver) throws IOException, GeneralSecurityException {
    TlsFiles files = TlsFiles.from(driver);
    TrustManager[] withoutAuthority =
        driver.getProperty("sslmode", "").startsWith("verify")
            ? null
            : new TrustManager[] {new NonValidatingFactory.NonValidatingTM()};
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(
        files.keyManagers().orElse(null), files.trustManagers().orElse(withoutAuthority), null);
    factory = context.getSocketFactory();
  }

  /**
   * The properties that make the driver use this class. None if the connection has no such files.
   */
  static Map<String, String> properties(TlsFiles files) {
    Map<String, String> properties = new TreeMap<>(files.properties());
    if (!properties.isEmpty()) {
      properties.put("sslfactory", PostgresTlsFactory.class.getName());
    }
    return properties;
  }
}
