package dev.tidemark.engine.run;

import dev.tidemark.spi.problem.ErrorCode;
import dev.tidemark.spi.problem.Problem;
import dev.tidemark.spi.problem.TidemarkException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Describes a cluster, whose workers run in other processes than the launcher.
 *
 * @param address the {@code host:port} of the master or service; empty if that is not known
 * @param tempLocation null if the option is missing
 * @param attached whether the launcher waits for a job, instead of submitting a {@link DetachedRun}
 */
public record ClusterInfo(
    String address, @Nullable String tempLocation, Sharing sharing, boolean attached) {
  /** What the workers can share with the launcher. */
  public enum Sharing {
    /** Mounted folders, and an environment that can hold passwords. */
    FOLDERS,
    /** A container image of the user's, which can hold passwords. */
    IMAGE,
    NOTHING
  }

  public ClusterInfo {
    tempLocation = tempLocation == null ? null : tempLocation.replaceFirst("^file:(//)?", "");
  }

  boolean mounts() {
    return sharing == Sharing.FOLDERS;
  }

  private static final int CONNECT_MILLIS = 5000;

  /** Whether something accepts a connection at the {@code host:port} of a master. */
  public static boolean isReachable(String address) {
    try {
      requireReachable(address, "master");
      return true;
    } catch (TidemarkException unreachable) {
      return false;
    }
  }

  /** Throws if no master answers at an address. {@code option} is the Beam option that set it. */
  public static void requireReachable(String address, String option) {
    Matcher parts = Pattern.compile("\\[?(.+?)]?:(\\d{1,5})").matcher(address);
    if (!parts.matches()) {
      throw new IllegalArgumentException("--" + option + " needs a host and a port");
    }
    try (Socket socket = new Socket()) {
      socket.connect(
          new InetSocketAddress(parts.group(1), Integer.parseInt(parts.group(2))), CONNECT_MILLIS);
    } catch (IOException e) {
      String why = e instanceof UnknownHostException ? "unknown host" : Problem.reason(e);
      String what = "cannot reach the cluster at " + address + ": " + why;
      String fix = "check --" + option + ", and that the cluster is up";
      throw new TidemarkException(ErrorCode.CLUSTER_FAILED, what, fix).because(e);
    }
  }
}
