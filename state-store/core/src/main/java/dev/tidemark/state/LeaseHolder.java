package dev.tidemark.state;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.UUID;

/** Detects that the holder of a lease has died, so that nobody waits for the lease to expire. */
public final class LeaseHolder {
  private LeaseHolder() {}

  /** This machine's name. Without a name it is a random value, which matches no holder. */
  public static String machine() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException nameless) {
      return UUID.randomUUID().toString();
    }
  }

  /** Whether the holder ran on this machine, and its process is gone. */
  public static boolean hasDiedHere(String machine, long process) {
    return machine().equals(machine) && ProcessHandle.of(process).isEmpty();
  }
}
