package dev.tidemark.connectors.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.spi.config.Option;
import dev.tidemark.spi.config.OptionType;
import dev.tidemark.spi.config.Options;
import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import dev.tidemark.spi.spec.ConnectionSpec;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.apache.commons.io.input.BOMInputStream;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/**
 * The PEM files of a connection: the CA that it trusts, and its client certificate and key. The
 * drivers want these in different formats, so each is given a class that reads them from here.
 *
 * @param paths by the name of the setting
 */
public record TlsFiles(Map<String, Path> paths) {
  private static final Option<String> ROOT_CERT =
      Option.of(
          "ssl_root_cert",
          OptionType.PATH,
          "A PEM file of the CAs that the server's certificate must come from.");
  private static final Option<String> CERT =
      Option.of("ssl_cert", OptionType.PATH, "A PEM file of the client's certificate.");
  private static final Option<String> KEY =
      Option.of(
          "ssl_key", OptionType.PATH, "A PEM file of that certificate's key, with no passphrase.");
  static final List<Option<String>> OPTIONS = List.of(ROOT_CERT, CERT, KEY);

  /** Throws if the settings contradict each other, or if a file cannot be used. */
  public static TlsFiles of(ConnectionSpec spec) {
    Options options = spec.options();
    if (options.get(ServerSettings.SSL_MODE).equals("disable")) {
      options.refuse("to an encrypted connection, and 'ssl_mode' is disable", ROOT_CERT, CERT, KEY);
    }
    if (options.has(CERT) != options.has(KEY)) {
      options.refuseWithFix("with both 'ssl_cert' and 'ssl_key'", "add the other", CERT, KEY);
    }
    Map<String, Path> paths = new TreeMap<>();
    OPTIONS.forEach(
        option ->
            options.find(option).ifPresent(path -> paths.put(option.name(), spec.resolve(path))));
    TlsFiles files = new TlsFiles(paths);
    try {
      files.trustManagers();
      files.keyManagers();
    } catch (IOException | GeneralSecurityException e) {
      throw new TidemarkException(
              ErrorCode.CONNECTION_FAILED,
              "cannot use the TLS files of "
                  + Problem.quote(spec.name())
                  + ": "
                  + (e instanceof IOException io ? Problem.reason(io) : e.getMessage()),
              options.placeOf(options.has(ROOT_CERT) ? ROOT_CERT : CERT),
              "give PEM files; 'openssl pkey -in OLD -out NEW' converts a key, and removes its"
                  + " passphrase")
          .because(e);
    }
    return files;
  }

  /** Reads what {@link #properties} has given to a driver. */
  public static TlsFiles from(Properties driver) {
    Map<String, Path> paths = new TreeMap<>();
    for (Option<String> option : OPTIONS) {
      Optional.ofNullable(driver.getProperty(option.name()))
          .ifPresent(path -> paths.put(option.name(), Path.of(URLDecoder.decode(path, UTF_8))));
    }
    return new TlsFiles(paths);
  }

  /** The files as properties for a driver. */
  public Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>();
    paths.forEach((name, path) -> properties.put(name, URLEncoder.encode(path.toString(), UTF_8)));
    return properties;
  }

  /** The same as text, in which each property starts with a semicolon. */
  public String asProperties() {
    return Strings.join("", properties().entrySet(), property -> ";" + property);
  }

  /** Empty if no CA is given. */
  public Optional<TrustManager[]> trustManagers() throws IOException, GeneralSecurityException {
    Path file = paths.get(ROOT_CERT.name());
    if (file == null) {
      return Optional.empty();
    }
    KeyStore store = emptyStore();
    for (Certificate authority : certificates(file)) {
      store.setCertificateEntry("ca" + store.size(), authority);
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return Optional.of(factory.getTrustManagers());
  }

  /** Empty if no client certificate is given. */
  public Optional<KeyManager[]> keyManagers() throws IOException, GeneralSecurityException {
    Path certificate = paths.get(CERT.name());
    Path key = paths.get(KEY.name());
    if (certificate == null || key == null) {
      return Optional.empty();
    }
    KeyStore store = emptyStore();
    store.setKeyEntry("client", privateKey(key), new char[0], certificates(certificate));
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, new char[0]);
    return Optional.of(factory.getKeyManagers());
  }

  /** This store is only in memory. A PKCS12 store would encrypt the key, which takes long. */
  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private static Certificate[] certificates(Path file) throws IOException {
    try (InputStream in = BOMInputStream.builder().setPath(file).get()) {
      Certificate[] found =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(in)
              .toArray(new Certificate[0]);
      if (found.length == 0) {
        throw new IOException(file + " has no certificate");
      }
      return found;
    } catch (GeneralSecurityException e) {
      throw new IOException(file + " has no certificate that can be read", e);
    }
  }

  private static PrivateKey privateKey(Path file) throws IOException {
    try (PEMParser pem =
        new PEMParser(new InputStreamReader(BOMInputStream.builder().setPath(file).get(), UTF_8))) {
      for (Object part = pem.readObject(); part != null; part = pem.readObject()) {
        Object key = part instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : part;
        if (key instanceof PrivateKeyInfo info) {
          return new JcaPEMKeyConverter()
              .setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC")
              .getPrivateKey(info);
        }
      }
    }
    throw new IOException(file + " has no private key in PEM without a passphrase");
  }
}
