package dev.tidemark.spi.log;

import java.util.List;

/**
 * Something that a database lacks before its change log can be read.
 *
 * @param fix what to do, with the statement or the setting
 * @param statements the SQL that fixes it; empty if SQL alone cannot, as when the server must
 *     restart
 * @param losesChanges whether the server leaves changes out of its log until it is fixed
 */
public record Prerequisite(String what, String fix, List<String> statements, boolean losesChanges) {
  public Prerequisite(String what, String fix, List<String> statements) {
    this(what, fix, statements, false);
  }

  /** A table that lacks this after its snapshot needs a new snapshot, even once it is fixed. */
  public Prerequisite losingChanges() {
    return new Prerequisite(what, fix, statements, true);
  }

  /** A prerequisite that {@code cdc setup} can fix. */
  public static Prerequisite ofSql(String what, String... statements) {
    return new Prerequisite(
        what, "run 'tidemark cdc setup', or " + String.join("; ", statements), List.of(statements));
  }

  /** Whether the user must fix it, because SQL cannot. */
  public boolean isManual() {
    return statements.isEmpty();
  }

  public static Prerequisite manual(String what, String fix) {
    return new Prerequisite(what, fix, List.of());
  }
}
