package dev.tidemark.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.util.ChildFirstClassLoader;
import org.apache.flink.util.FlinkUserCodeClassLoader;

/**
 * Finds the one class loader that all the jobs of a task manager share, if they have the same jars.
 *
 * <p>A static field cannot hold it, because each job has its own copy of this class. So it is
 * registered in the JVM's MBean server, under a checksum of the jars.
 */
final class SharedClassLoader {
  private SharedClassLoader() {}

  /** The shared class loader for the jars of a job. The first job that asks creates it. */
  static ClassLoader of(URLClassLoader job) {
    MBeanServer registry = ManagementFactory.getPlatformMBeanServer();
    try {
      URL[] jars = job.getURLs();
      ObjectName name = new ObjectName("dev.tidemark:type=ClassLoader,jars=" + checksum(jars));
      synchronized (registry) {
        if (!registry.isRegistered(name)) {
          registry.registerMBean(
              new StandardMBean(Map.entry(name, create(jars, job.getParent())), Map.Entry.class),
              name);
        }
        URLClassLoader shared = (URLClassLoader) registry.getAttribute(name, "Value");
        copyMissing(jars, shared.getURLs());
        return shared;
      }
    } catch (IOException | URISyntaxException | JMException e) {
      throw new IllegalStateException("cannot keep a copy of the job's jar: " + e);
    }
  }

  /** Flink deletes a job's jars when the job ends, so the class loader reads copies of them. */
  private static ClassLoader create(URL[] jars, ClassLoader parent)
      throws IOException, URISyntaxException {
    // Otherwise Java keeps each job's jar open for good once a library has read a resource by its
    // URL. The jar's index then stays in the heap, and its deleted file stays on the disk.
    URLConnection.setDefaultUseCaches("jar", false);
    Path folder = Files.createTempDirectory("tidemark-jars");
    folder.toFile().deleteOnExit();
    URL[] copies = jars.clone();
    for (int i = 0; i < jars.length; i++) {
      if (isLocalFile(jars[i])) {
        Path copy = folder.resolve(i + ".jar");
        copy.toFile().deleteOnExit();
        copies[i] = copy.toUri().toURL();
      }
    }
    return new ChildFirstClassLoader(
        copies,
        parent,
        CoreOptions.getParentFirstLoaderPatterns(new Configuration()),
        FlinkUserCodeClassLoader.NOOP_EXCEPTION_HANDLER);
  }

  /** Every job checks this, because many systems remove old temporary files. */
  private static void copyMissing(URL[] jars, URL[] copies) throws IOException, URISyntaxException {
    for (int i = 0; i < jars.length; i++) {
      if (isLocalFile(jars[i]) && !isLocalFile(copies[i])) {
        Path copy = Path.of(copies[i].toURI());
        Path partial = Files.createDirectories(copy.getParent()).resolve("partial");
        Files.copy(pathOf(jars[i]), partial, StandardCopyOption.REPLACE_EXISTING);
        Files.move(partial, copy);
      }
    }
  }

  private static long checksum(URL[] jars) throws IOException, URISyntaxException {
    CRC32 sum = new CRC32();
    for (URL jar : jars) {
      if (isLocalFile(jar)) {
        try (InputStream bytes = new CheckedInputStream(Files.newInputStream(pathOf(jar)), sum)) {
          bytes.transferTo(OutputStream.nullOutputStream());
        }
      } else {
        sum.update(jar.toString().getBytes(UTF_8));
      }
    }
    return sum.getValue();
  }

  private static boolean isLocalFile(URL url) throws URISyntaxException {
    return url.getProtocol().equals("file") && Files.isRegularFile(pathOf(url));
  }

  /**
   * In application mode, the jars of {@code usrlib} have relative URLs, such as {@code file:a.jar}.
   */
  private static Path pathOf(URL file) throws URISyntaxException {
    URI uri = file.toURI();
    return uri.isOpaque() ? Path.of(uri.getSchemeSpecificPart()) : Path.of(uri);
  }
}
