package dev.tidemark.spi.log;

import java.util.List;

/**
 * A prerequisite that is missing.
 *
 * @param fix what to do, with the statement or the setting
 * @param statements that meet it; none if SQL alone cannot, as when the server must restart
 * @param losesChanges whether the server leaves changes out of its log while the need lasts
 */
public record Prerequisite(String what, String fix, List<String> statements, boolean losesChanges) {
  public Prerequisite(String what, String fix, List<String> statements) {
    this(what, fix, statements, false);
  }

  /**
   * The same need, marked as one that loses changes. A table that meets it after its snapshot needs
   * a new snapshot, even when the need has been met.
   */
  public Prerequisite losingChanges() {
    return new Prerequisite(what, fix, statements, true);
  }

  /** One that statements meet. */
  public static Prerequisite ofSql(String what, String... statements) {
    return new Prerequisite(
        what, "run 'tidemark cdc setup', or " + String.join("; ", statements), List.of(statements));
  }

  /** Whether the user must meet it, because statements cannot. */
  public boolean isManual() {
    return statements.isEmpty();
  }

  public static Prerequisite manual(String what, String fix) {
    return new Prerequisite(what, fix, List.of());
  }
}
